import type { Library } from "../flow/library.ts";
import type { Intake } from "../intake/intake.ts";
import type { IntakeParts } from "../intake/parts.ts";

/** A running service, as operations see it. */
export interface Service extends IntakeParts {
  readonly flows: Library;
  readonly intake: Intake;
  /** False once it has begun to stop. */
  readonly running: boolean;
  /** Drains and closes. It may be called more than once. */
  stop(): Promise<void>;
}
