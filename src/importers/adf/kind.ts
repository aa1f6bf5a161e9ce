import type { Data } from "../../model/value.ts";
import type { Draft } from "../draft.ts";
import type { Fields } from "./fields.ts";
import type { Variables } from "./parameters.ts";

export interface KindContext {
  draft: Draft;
  /** Data Factory has run all that was due by then. */
  cutOver: number;
  /** The `typeProperties` of another trigger in this import. */
  triggerNamed(name: string): Fields | undefined;
}

/** One of Data Factory's kinds of trigger. */
export interface TriggerKind {
  variables: Variables;
  /** Gives the flow's trigger for these `typeProperties`. */
  convert(given: Fields, context: KindContext): Data;
}

/** The Entra application that imported flows sign in as. */
export function credentials(draft: Draft): Data {
  return {
    tenantId: draft.setting("azure_tenant_id"),
    clientId: draft.setting("azure_client_id"),
    clientSecret: draft.secret("azure_client_secret"),
  };
}

export function unlessEmpty<Item>(items: Item[]): Item[] | undefined {
  return items.length > 0 ? items : undefined;
}
