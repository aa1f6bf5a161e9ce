import { userInfo } from "node:os";
import { describe, expect, it } from "vitest";
import { manualClock } from "../support/clock.ts";
import { scratchFolder } from "../support/scratch.ts";
import { startService } from "../support/service.ts";
import { crontab } from "./support.ts";

async function runJob(text: string, options = {}) {
  const { sources, flows, errors } = crontab(text, options);
  expect(errors).toEqual([]);
  await using service = await startService();
  await service.deploy(...Object.values(sources));
  return await service.run(undefined, `test/${flows[0]?.id}`);
}

/** The days of January 2030, which begins on a Tuesday, on which a job fires up to the 15th. */
async function daysFired(times: string) {
  const clock = manualClock("2030-01-01T08:59:30Z");
  await using service = await startService({ clock });
  const { triggers } = crontab(`${times} true`).written.true;
  await service.deploy({ triggers: [{ ...triggers[0], recoverMissedSchedules: "ALL" }] });
  await service.idle();
  clock.set("2030-01-15T10:00:00Z");
  await service.idle();
  const started = (await service.events()).filter(({ outcome }) => outcome === "STARTED");
  return started.map(({ data }) => new Date(data.date).getUTCDate());
}

describe("an imported job runs as in cron", () => {
  it.each([
    ["braces are no template", "echo '{{.Names}} {#' $" + "{#SHELL} # note", ["{{.Names}} {# 7"]],
    ["\\% is a percent sign", "printf '\\%s\\n' '{\\% x \\%}'", ["{% x %}"]],
    ["text after % is standard input", "cat%one {{ 1 }}%two \\% three", ["one {{ 1 }}", "two % three"]],
    ["a failed command does not end the line", "false; echo $PATH", ["/usr/bin:/bin"]],
  ])("%s", async (_, command, messages) => {
    expect(await runJob(`0 0 1 1 * ${command}`)).toMatchObject({ state: "SUCCESS", messages });
  });

  it("with the variables above it unexpanded, in its home and its shell", async () => {
    const home = scratchFolder();
    const lines = [
      `HOME=${home}`,
      "SHELL = /bin/bash",
      'GREETING=" $HOME {{ x }} "',
      '@yearly [[ -n $BASH ]] && echo "[$GREETING][$LATER]" && pwd && cat%in',
      "LATER=1",
    ];

    expect((await runJob(lines.join("\n"))).messages).toEqual(["[ $HOME {{ x }} ][]", home, "in"]);
  });

  it("only as the user that a system crontab names", async () => {
    const as = (user: string) => runJob(`@daily ${user} echo ran`, { kind: "system" });

    expect(await as(userInfo().username)).toMatchObject({ state: "SUCCESS", messages: ["ran"] });
    const refused = await as("someone-else");
    expect(refused.state).toBe("FAILED");
    expect(refused.messages).not.toContain("ran");
  });

  it.each([
    ["0 9 2 * Monday", [2, 7, 14]],
    ["0 9 */2 * 1", [7]],
    ["0 9 1-7 * */3", [2, 5, 6]],
  ])("on the days of %s", async (times, days) => {
    expect(await daysFired(times)).toEqual(days);
  });
});

describe("a crontab", () => {
  const clean = "# Keeps a copy.\n30 2 * * mon /opt/backup.sh --all\n";

  it("gives a flow for each job, named after its program and described by its comment", () => {
    const text = `${clean}CRON_TZ=Asia/Tokyo\n# 0 1 * * * old\n@hourly cd /srv && make\n@daily make\n`;

    const { written } = crontab(text, { timezone: "Europe/Paris" });

    expect(Object.keys(written)).toEqual(["backup", "make", "make_2"]);
    expect(written.backup).toMatchObject({
      description: "Keeps a copy.",
      triggers: [
        { cron: "30 2 * * mon", timezone: "Europe/Paris", recoverMissedSchedules: "NONE", allowConcurrent: true },
      ],
    });
    expect(written.make.description).toBeUndefined();
    expect(written.make.triggers).toMatchObject([{ cron: "@hourly", timezone: "Asia/Tokyo" }]);
  });

  it.each([
    ["a BOM and CRLF", `\uFEFF${clean.replaceAll("\n", "\r\n")}`],
    ["tabs, indents and blank lines", "\n\n  # Keeps a copy.\n\t30\t2  * *\tMON\t/opt/backup.sh --all  \n \n"],
    ["no last line break", clean.trimEnd()],
  ])("reads the same with %s", (_, text) => {
    expect(crontab(text).sources).toEqual({ backup: crontab(clean).sources.backup });
  });

  it("is known as a system's by its place or its jobs for root, and its leftovers are passed over", () => {
    const { written, passedOver } = crontab({
      "cron.d/web": "@daily www-data rotate",
      "cron.d/web.dpkg-old": "@daily www-data rotate",
      copy: "@daily root trim",
    });

    expect(Object.values(written).map(({ tasks }) => tasks[0].commands)).toEqual([["trim"], ["rotate"]]);
    expect(passedOver).toHaveLength(1);
  });

  it("with no job in it is an error", () => {
    expect(crontab("# Nothing yet.\n").errors).toMatchObject([{ code: "import.nothing-found" }]);
  });

  it("keeps passwords out of the flows, and each value apart", () => {
    const { sources, needs } = crontab("PGPASSWORD=hunter2\n@daily dump\nPGPASSWORD=hunter3\n@daily load");

    expect(Object.values(sources).join()).not.toContain("hunter");
    expect(needs).toEqual(["TRIPLINE_SECRET_PGPASSWORD", "TRIPLINE_SECRET_PGPASSWORD_2"]);
  });

  it.each([
    ["MAILTO=ops@example.com\n@daily report", "import.variable"],
    ["@daily tar cf $(date +%F).tar .", "import.percent"],
    ["@daily nohup server &", "import.background"],
  ])("warns of what differs in %j", (text, code) => {
    expect(crontab(text)).toMatchObject({ flows: [{}], warnings: [code] });
  });

  it.each([
    ["@reboot start", "@reboot"],
    ["61 * * * * late", "not a cron expression"],
    ["0 0 31 2 * never", "matches no date"],
    ["0 3 * * *", "neither a variable nor a job"],
    ["@daily first \\", "does not join lines"],
  ])("names the line and cause of %j, and imports the rest", (line, cause) => {
    expect(crontab(`${clean}${line}\n`)).toMatchObject({
      flows: [{ id: "backup" }],
      errors: [{ at: { line: 3 }, problem: expect.stringContaining(cause) }],
    });
  });
});
