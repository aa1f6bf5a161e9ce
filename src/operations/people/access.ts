import { hash, randomBytes } from "node:crypto";
import type { Caller } from "../../model/roles.ts";
import { findCaller, hasAdministrator } from "../../store/queries/people.ts";
import { type CredentialRow, PEOPLE_LOCK, type PeopleEdit, type PeopleResult } from "../../store/rules/people.ts";
import type { Service } from "../service.ts";
import { Attempts } from "./attempts.ts";

export const DAY_MS = 86_400_000;

/** A secret is 256 random bits, which no guessing finds, so a quick hash is enough to store it by. */
export const hashSecret = (secret: string): string => hash("sha256", secret, "base64url");

const SERVICE_CALLER: Caller = { name: "service token", role: "admin" };

/** Tells whose a secret is, and makes new ones. */
export class Access {
  readonly attempts: Attempts;
  private readonly tokenHash: string;

  constructor(
    private readonly service: Service,
    token: string,
  ) {
    this.attempts = new Attempts(service.host.clock);
    this.tokenHash = hashSecret(token);
  }

  /** Asks the store each time, so that a revoked token or a changed role takes effect at once on every node. */
  async identify(secret: string): Promise<Caller | undefined> {
    const { store, host } = this.service;
    const hashed = hashSecret(secret);
    return hashed === this.tokenHash ? SERVICE_CALLER : findCaller(store.read, hashed, host.clock.now());
  }

  edit(edit: PeopleEdit): Promise<PeopleResult> {
    return this.service.store.commit({ kind: "changePeople", flow: PEOPLE_LOCK, ...edit });
  }

  /** Gives the new secret, or undefined if the store refuses it. */
  async issue(
    {
      lasts,
      ...details
    }: Pick<CredentialRow, "kind" | "name"> & Partial<Pick<CredentialRow, "role" | "createdBy">> & { lasts?: number },
    ifPasswordHash?: string,
  ): Promise<string | undefined> {
    // The prefix lets scanners for leaked secrets know one.
    const secret = `tl_${randomBytes(32).toString("base64url")}`;
    const createdAt = this.service.host.clock.now();
    const expiresAt = lasts === undefined ? null : createdAt + lasts;
    const credential = { role: null, createdBy: null, ...details, hash: hashSecret(secret), createdAt, expiresAt };
    return (await this.edit({ edit: "addCredential", credential, ifPasswordHash })) === "done" ? secret : undefined;
  }

  /** The link that creates the administrator, while there is none. Its code is in the fragment, which proxies never see. */
  async setupLink(origin: string): Promise<string | undefined> {
    if (await hasAdministrator(this.service.store.read)) return undefined;
    return `${origin}/setup#${await this.issue({ kind: "setup", name: "", lasts: DAY_MS })}`;
  }
}
