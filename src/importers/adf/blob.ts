import type { Data } from "../../model/value.ts";
import type { Draft } from "../draft.ts";
import { literal, literalPattern } from "../literal.ts";
import { choiceOf, type Fields, missing } from "./fields.ts";
import { credentials, type TriggerKind, unlessEmpty } from "./kind.ts";
import { single } from "./terms.ts";

const CREATED = "Microsoft.Storage.BlobCreated";
const DELETED = "Microsoft.Storage.BlobDeleted";
/** Both of Data Factory's filters test `/<container>/blobs/<name>`. */
const WHOLE_PATH = /^\/([^/]+)\/blobs\/(.*)$/is;

export const blobTrigger: TriggerKind = {
  variables: {
    "triggerbody().filename": single("trigger.object.fileName"),
    "triggerbody().folderpath": single("trigger.object.folderPath"),
  },

  convert(given, { draft }) {
    const events = unlessEmpty(given.list("events")) ?? missing("events");
    const changes = events.map((event) => choiceOf("events", event, [CREATED, DELETED]));
    return {
      id: "blob",
      type: "azure.storage.blob.Trigger",
      endpoint: endpointOf(given, draft),
      ...selectionOf(given, draft),
      on: changes.map((change) => (change === CREATED ? "CREATE_OR_UPDATE" : "DELETE")),
      ignoreEmpty: given.boolean("ignoreEmptyBlobs") ?? true,
      existing: "SKIP",
      allowConcurrent: true,
      ...credentials(draft),
    };
  },
};

function endpointOf(given: Fields, draft: Draft): string {
  const account = /\/storageAccounts\/([a-z0-9]+)\/?$/i.exec(given.text("scope") ?? "")?.[1];
  if (account) return `https://${account.toLowerCase()}.blob.core.windows.net`;
  draft.warn("import.no-account", 'Its "scope" names no storage account, so the endpoint is read from a variable.');
  return draft.setting(`${draft.id}_endpoint`);
}

function selectionOf(given: Fields, draft: Draft): Data {
  const start = startOf(given.text("blobPathBeginsWith"), draft);
  const ending = given.text("blobPathEndsWith");
  const [, namedContainer, wholeName] = WHOLE_PATH.exec(ending ?? "") ?? [];
  const container = start?.container ?? namedContainer;
  const isWhole = wholeName !== undefined && namedContainer?.toLowerCase() === container?.toLowerCase();
  if (container === undefined) {
    const fix = "Set the container's variable, and copy the trigger for each further container.";
    draft.warn("import.any-container", "It watches every container, but a trigger here watches one.", fix);
  }
  return {
    container: container === undefined ? draft.setting(`${draft.id}_container`) : literal(container.toLowerCase()),
    prefix: start?.prefix ? literal(start.prefix) : undefined,
    // Event Grid ignores letter case, so `.csv` has to take in `.CSV`.
    regexp: ending && `(?is)${isWhole ? literalPattern(wholeName) : endingPattern(ending)}`,
  };
}

function endingPattern(ending: string): string {
  return ending.startsWith("/") ? `(.*/)?${literalPattern(ending.slice(1))}` : `.*${literalPattern(ending)}`;
}

function startOf(path: string | undefined, draft: Draft): { container: string; prefix?: string } | undefined {
  if (path === undefined || path === "/") return undefined;
  const [, wholeContainer, prefix] = WHOLE_PATH.exec(path) ?? [];
  if (wholeContainer) return { container: wholeContainer, prefix };

  const [container = "", ...folders] = path.replace(/^\//, "").split("/");
  const rest = folders.join("/");
  if (path.startsWith("/") && "blobs".startsWith(rest.toLowerCase())) {
    if (folders.length === 0) {
      const problem = `"${path}" takes in every container whose name begins so. Only "${container}" is watched here.`;
      draft.warn("import.any-container", problem, "Copy the trigger for each further container.");
    }
    return { container };
  }
  draft.holdBack(
    "import.matches-nothing",
    `"${path}" is not of the form /<container>/blobs/<name>, so in Data Factory it matches nothing.`,
    "Check its container and prefix.",
  );
  return { container, prefix: rest };
}
