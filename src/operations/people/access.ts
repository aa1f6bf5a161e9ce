import { hash } from "node:crypto";
import type { Caller } from "../../model/roles.ts";
import type { Service } from "../service.ts";

/** Tells who a credential belongs to. */
export class Access {
  constructor(
    readonly service: Service,
    private readonly token: string,
  ) {}

  async identify(secret: string): Promise<Caller | undefined> {
    return hash("sha256", secret) === hash("sha256", this.token) ? { name: "service token", role: "admin" } : undefined;
  }
}
