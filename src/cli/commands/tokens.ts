import { type Command, Option } from "commander";
import { ROLES, type Role } from "../../model/roles.ts";
import { createToken, listTokens, revokeToken } from "../../operations/people/tokens.ts";
import { connect, type RemoteOptions, remote } from "../client.ts";
import { addExamples, wholeNumber } from "../options.ts";
import { print, printTable, shortTime, show } from "../output.ts";

export default function tokens(command: Command): void {
  command.summary("manage API tokens");

  remote(command.command("list", { isDefault: true }))
    .description(listTokens.summary)
    .action(async (options: RemoteOptions) => {
      show(options, await (await connect(options)).call(listTokens, {}), ({ results }) =>
        printTable(results, {
          NAME: ({ name }) => name,
          ROLE: ({ role }) => role,
          CREATED: ({ createdAt }) => shortTime(createdAt),
          BY: ({ createdBy }) => createdBy,
          EXPIRES: ({ expiresAt }) => shortTime(expiresAt),
        }),
      );
    });

  remote(command.command("create"))
    .description(createToken.summary)
    .argument("<name>")
    .addOption(new Option("--role <role>", "what it may do").choices(ROLES).default("viewer"))
    .option("--days <number>", "how long it lasts; by default until it is revoked", wholeNumber)
    .action(async (name: string, options: RemoteOptions & { role: Role; days?: number }) => {
      const made = await (await connect(options)).call(createToken, { name, role: options.role, days: options.days });
      show(options, made, ({ token }) => print(token));
    });

  remote(command.command("revoke"))
    .description(revokeToken.summary)
    .argument("<name>")
    .action(async (name: string, options: RemoteOptions) => {
      await (await connect(options)).call(revokeToken, { name });
    });

  addExamples(command, "tokens create deploy --role admin --days 90", "tokens revoke deploy");
}
