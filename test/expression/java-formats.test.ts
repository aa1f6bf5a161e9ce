import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { render } from "./support.ts";

// Each line is an expression, and what OpenJDK 21's DateTimeFormatter, DecimalFormat, ZonedDateTime.plus or
// Double.toString gave for the same values, as JSON. Null stands for an exception.
const FROM_JAVA = readFileSync(new URL("java-formats.tsv", import.meta.url), "utf8")
  .trimEnd()
  .split("\n")
  .map((line) => line.split("\t"));

describe("patterns for dates and numbers", () => {
  it.each(FROM_JAVA)("give for %s what Java does", async (expression, expected) => {
    const rendering = render(`{{ ${expression} }}`);
    if (expected === "null") await expect(rendering).rejects.toMatchObject({ problem: expect.any(String) });
    else expect(await rendering).toBe(JSON.parse(expected));
  });

  it.each([
    ["'2031-03-09 05:04' | date(existingFormat='yyyy-MM-dd hh:mm')", "Write HH"],
    ["'2031-07-09 17:04 BST' | date(existingFormat='yyyy-MM-dd HH:mm z')", '"BST" does not name one time zone'],
    ["now('ddd')", "EEE or EEEE for its name"],
    ["1 | numberFormat('%.2f')", "not a number pattern"],
  ])("refuse %s, where a result would mislead", async (expression, problem) => {
    await expect(render(`{{ ${expression} }}`)).rejects.toThrow(problem);
  });

  it("read a zone's abbreviation as the offset that it stands for, in any season", async () => {
    const template = "{{ '2031-07-09 17:04 EST' | date('HH:mm', existingFormat='yyyy-MM-dd HH:mm z') }}";
    expect(await render(template)).toBe("22:04");
  });
});
