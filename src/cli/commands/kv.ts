import type { Command } from "commander";
import { parseJson, toJson } from "../../model/json.ts";
import { TriplineError } from "../../model/problem.ts";
import type { Value } from "../../model/value.ts";
import { deleteKey, getKey, listKeys, setKey } from "../../operations/key-values.ts";
import { connect, type RemoteOptions, remote } from "../client.ts";
import { addExamples } from "../options.ts";
import { print, printTable, show } from "../output.ts";

interface SetOptions extends RemoteOptions {
  parse?: boolean;
  ttl?: string;
}

export default function kv(command: Command): void {
  command.summary("read and change the values that flows keep");
  const subcommand = (name: string, summary: string): Command =>
    remote(command.command(name, { isDefault: name === "list" }))
      .description(summary)
      .argument("<namespace>");

  subcommand("list", listKeys.summary).action(async (namespace: string, options: RemoteOptions) => {
    const found = await (await connect(options)).callForAll(listKeys, { namespace });
    show(options, found, ({ results }) => {
      printTable(results, { KEY: (row) => row.key, UPDATED: (row) => row.updatedAt, EXPIRES: (row) => row.expiresAt });
    });
  });

  subcommand("get", getKey.summary)
    .argument("<key>")
    .action(async (namespace: string, key: string, options: RemoteOptions) => {
      const found = await (await connect(options)).call(getKey, { namespace, key });
      show(options, found, ({ value }) => print(typeof value === "string" ? value : toJson(value)));
    });

  subcommand("set", setKey.summary)
    .argument("<key>")
    .argument("<value>", "text, unless --parse is given")
    .option("--parse", "read the value as JSON")
    .option("--ttl <duration>", "remove it after this long, such as P1D")
    .action(set);

  subcommand("delete", deleteKey.summary)
    .argument("<key>")
    .action(async (namespace: string, key: string, options: RemoteOptions) => {
      await (await connect(options)).call(deleteKey, { namespace, key });
    });

  addExamples(command, "kv list shop", "kv get shop last_order", "kv set shop last_order 1200 --parse");
}

async function set(namespace: string, key: string, text: string, options: SetOptions): Promise<void> {
  const value = options.parse ? parsed(text) : text;
  await (await connect(options)).call(setKey, { namespace, key, value, ttl: options.ttl });
}

function parsed(text: string): Value {
  try {
    return parseJson(text);
  } catch (cause) {
    throw new TriplineError("cli.bad-json", {
      problem: "The value is not JSON.",
      fix: "Leave --parse out to keep it as text.",
      cause,
    });
  }
}
