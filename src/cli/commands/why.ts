import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { recordId, triggerPath } from "../../operations/fields.ts";
import { type WhyAnswer, why as whyOperation } from "../../operations/why/index.ts";
import { connect, type RemoteOptions, remote } from "../client.ts";
import { addExamples } from "../options.ts";
import { print, printTable, shortTime, show } from "../output.ts";

export default function why(command: Command): void {
  remote(command)
    .summary("say why an object or an event did or did not fire")
    .description("Holds it against every trigger, and names the execution, filter, batch or limit that explains it.")
    .argument("<what>", "s3://bucket/key, az://container/name, a file's path, or the id of an event or an execution")
    .action(async (what: string, options: RemoteOptions) => {
      const about = isPath(what) ? resolve(what) : what;
      show(options, await (await connect(options)).call(whyOperation, { about }), printAnswer);
    });
  addExamples(command, "why s3://orders/incoming/a.csv", "why inbox/report.pdf", "why 0mfk3x9q20000a1b2c3d4");
}

function isPath(what: string): boolean {
  return !what.includes("://") && !what.startsWith("/") && (existsSync(what) || !recordId.safeParse(what).success);
}

function printAnswer({ summary, events, triggers }: WhyAnswer): void {
  print(summary);
  if (events.length > 0) {
    print();
    printTable(events, {
      EVENT: ({ id }) => id,
      RECEIVED: ({ receivedAt }) => shortTime(receivedAt),
      OUTCOME: ({ outcome }) => outcome,
      "WHAT BECAME OF IT": ({ explanation }) => explanation,
    });
  }
  if (triggers.length > 0) {
    print();
    printTable(triggers, {
      TRIGGER: triggerPath,
      HEALTH: ({ health }) => health,
      "COVERS IT": ({ covered }) => (covered ? "yes" : "no"),
      REASON: ({ reason }) => reason,
    });
  }
}
