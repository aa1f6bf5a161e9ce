import { createInterface } from "node:readline/promises";
import { text } from "node:stream/consumers";
import { type Command, Option } from "commander";
import { ROLES, type Role } from "../../model/roles.ts";
import { addUser, listUsers, removeUser, updateUser } from "../../operations/people/users.ts";
import { connect, type RemoteOptions, remote } from "../client.ts";
import { addExamples } from "../options.ts";
import { print, printTable, shortTime, show } from "../output.ts";

const roleOption = (): Option => new Option("--role <role>", "what they may do").choices(ROLES);

export default function users(command: Command): void {
  command.summary("manage the people who sign in");
  const onUser = (name: string, description: string): Command =>
    remote(command.command(name)).description(description).argument("<name>");

  remote(command.command("list", { isDefault: true }))
    .description(listUsers.summary)
    .action(async (options: RemoteOptions) => {
      show(options, await (await connect(options)).call(listUsers, {}), ({ results }) =>
        printTable(results, {
          NAME: ({ name }) => name,
          ROLE: ({ role }) => role,
          CREATED: ({ createdAt }) => shortTime(createdAt),
        }),
      );
    });

  onUser("add", `${addUser.summary} The password is asked for, or read from standard input.`)
    .addOption(roleOption().default("viewer"))
    .action(async (name: string, options: RemoteOptions & { role: Role }) => {
      const user = await (await connect(options)).call(addUser, {
        name,
        role: options.role,
        password: await askPassword(),
      });
      show(options, user, () => print(`${user.name} can sign in as ${user.role}.`));
    });

  onUser("update", updateUser.summary)
    .addOption(roleOption())
    .option("--password", "ask for a new one, or read it from standard input")
    .action(async (name: string, options: RemoteOptions & { role?: Role; password?: boolean }, subcommand: Command) => {
      if (!options.role && !options.password) subcommand.error("Give --role or --password.");
      const password = options.password ? await askPassword() : undefined;
      await (await connect(options)).call(updateUser, { name, role: options.role, password });
    });

  onUser("remove", removeUser.summary).action(async (name: string, options: RemoteOptions) => {
    await (await connect(options)).call(removeUser, { name });
  });

  addExamples(command, "users add ada --role operator", "users update ada --password < password.txt");
}

/** Never an argument, which other users of the machine and the shell's history would see. */
async function askPassword(): Promise<string> {
  if (!process.stdin.isTTY) return (await text(process.stdin)).replace(/\r?\n$/, "");
  process.stderr.write("Password: ");
  // With no output, what is typed does not show.
  const terminal = createInterface({ input: process.stdin, terminal: true });
  terminal.on("SIGINT", () => process.kill(process.pid, "SIGINT"));
  const password = await terminal.question("");
  terminal.close();
  process.stderr.write("\n");
  return password;
}
