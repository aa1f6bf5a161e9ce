import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ZonedTime } from "../../src/model/value.ts";
import { render } from "./support.ts";

describe("filters and functions", () => {
  it.each([
    ["null | upper | split(',') | first", ""],
    ["'one two three' | abbreviate(8)", "one t..."],
    ["' Fjørd & Café_bar ' | slugify", "fjrd-cafe-bar"],
    ["('😀a😁' | first) ~ ('😀a😁' | last)", "😀😁"],
    ["[10, 9, 1.5] | sort", "[1.5,9,10]"],
    ["['b', 'a', 'b'] | distinct | rsort", '["b","a"]'],
    ["range(5, 1, -2) | chunk(2)", "[[5,3],[1]]"],
    ["{'a': 1} | merge({'b': null}) | toJson", '{"a":1,"b":null}'],
    ["'a.b.c' | split('\\.', 2)", '["a","b.c"]'],
    ["'abc' | split('')", '["a","b","c"]'],
    ["' a  b ' | split('\\s+')", '["","a","b"]'],
    ["{'k': ['a.', 1]} | replace({'.': '$&'})", '{"k":["a$&",1]}'],
    ["'ab-12' | replace({'(?i)([A-Z]+)-(?<n>\\d+)': '${n}\\$$10'}, regexp=true)", "12$ab0"],
    ["'a1b22' | regexReplace('(?<=b)\\d+(?!\\-)', '#')", "a1b#"],
    ["'in/2030/a' | regexExtract('/(\\d+)/', 1)", "2030"],
    ["['abc' | regexMatch('b'), 'abc'.matches('b'), 'abc' | regexExtract('x')]", "[true,false,null]"],
    ["['AB'.matches('(?i)a(?=b).'), 'a\nb'.matches('(?m)a')]", "[true,false]"],
    ["['010' | number, '5' | number('DOUBLE'), '12345678901234567890' | number]", "[10,5.0,12345678901234567890]"],
    ["[0.125, 0.135] | first | numberFormat('0.00') ~ (0.135 | numberFormat(' 0.00'))", "0.12 0.14"],
    ["-1234567 | numberFormat('$#,##0.0#;($#)')", "($1,234,567.0)"],
    ["0.256 | numberFormat('000.#%') ~ (12345 | numberFormat(' 0.00E0'))", "025.6% 1.23E4"],
    ["'é' | base64encode ~ ('' | md5)", "w6k=d41d8cd98f00b204e9800998ecf8427e"],
    ["{'a': [1, 'x']} | yaml", "a:\n- 1\n- x\n"],
    ["yaml('id: 12345678901234567890').id + 1", "12345678901234567891"],
    ["fromJson('\ufeff{\"a\": 1}\r\n').a", "1"],
    ["fromIon({'a': [1, 'x']} | toIon)", '{"a":[1,"x"]}'],
    ["fromIon('{a:1} {a:2}', allRows=true) | length", "2"],
    ["{'id': 12345678901234567890, 'n': 2} | jq('.id, -.n, \"é\"')", '[12345678901234567890,-2,"é"]'],
    ["2 | jq('-.') | merge(2 | jq('empty'))", "[-2]"],
    [
      "[uuid(), id(), ksuid(), nanoId(), nanoId(4, 'a')] | join(' ') | regexReplace('\\S', 'x')",
      [36, 22, 27, 21, 4].map((n) => "x".repeat(n)).join(" "),
    ],
    ["randomInt(3, 4) ~ (randomPort() > 1023)", "3true"],
  ])("give the documented result for %s", async (expression, expected) => {
    expect(await render(`{{ ${expression} }}`)).toBe(expected);
  });

  it.each([
    ["'abc' | slice(1, 4)", "no part from 1 to 4"],
    ["'1,5' | number", 'a number but got the text "1,5"'],
    ["'a' | split('(')", "not a valid regular expression"],
    ["1 | jq('.a')", "Cannot index number"],
    ["1 | jq('.[')", "syntax error"],
    ["fromJson('{\"a\": 1,}')", "at position 8"],
    ["'100%' | urldecode", "percent-encoded"],
  ])("say what is wrong with %s", async (expression, problem) => {
    await expect(render(`{{ ${expression} }}`)).rejects.toThrow(problem);
  });

  it.each(["fromJson(key)", "key | toJson | jq('. + 1')", "key | number"])(
    "quote no piece of a long value when %s fails",
    async (expression) => {
      const failure = await render(`{{ ${expression} }}`, { key: "hunter2".repeat(20) }).catch(String);
      expect(failure).toMatch(/^Error: In /);
      expect(failure).not.toContain("hunter");
    },
  );

  it("follow a plain path exactly as jq does", async () => {
    const doc = { a: [{ b: 1 }, null], b: { 0: "zero", a: [[2]] } };
    const outcome = (program: string) => render("{{ doc | jq(program) }}", { doc, program }).catch(() => "fails");
    const step = fc.constantFrom(".a", ".b", ".length", "[0]", "[1]", "[2]");
    const property = fc.property(
      fc.constantFrom(".a", ".b"),
      fc.string({ unit: step, maxLength: 3 }),
      async (first, rest) => {
        expect(await outcome(first + rest)).toBe(await outcome(`(${first}${rest})`));
      },
    );
    await fc.assert(property, { numRuns: 60 });
  });

  it("show jq nothing of the service's environment", async () => {
    expect(await render("{{ 1 | jq('env.PATH') | first }}")).not.toBe(process.env.PATH);
  });

  it("find the current item's output and the tasks in a state", async () => {
    const names = {
      parents: [{ taskrun: { value: "eu" } }],
      taskrun: { value: "no" },
      outputs: { load: { eu: { no: { rows: 3 } } } },
      tasks: { load: { state: "FAILED" }, tidy: { state: "SUCCESS" } },
    };
    const source =
      "{{ currentEachOutput(outputs.load).rows }} {{ tasksWithState('failed') }} {{ loopOutputs([{'outputs': {'n': 1}}], 'n') }}";
    expect(await render(source, names)).toBe('3 [{"taskId":"load","state":"FAILED"}] [1]');
  });

  it("reach files, logs and HTTP through the scope", async () => {
    const functions = {
      fileSize: async (path: string) => (path === "empty" ? 0 : undefined),
      errorLogs: () => [{ time: 0, level: "ERROR" as const, message: "No luck", taskId: "load" }],
      http: async ({ method, url }: { method: string; url: string }) => ({
        code: 200,
        body: JSON.stringify([method, url]),
      }),
    };
    const source =
      "{{ [isFileEmpty('empty'), fileExists('other'), errorLogs()[0].message, http('http://h.test', query={'q': 'a&b'})] }}";
    expect(await render(source, {}, functions)).toBe('[true,false,"No luck",["GET","http://h.test?q=a%26b"]]');
  });
});

describe("dates", () => {
  const names = {
    at: "2029-12-30T23:05:09.123456789Z",
    slot: new ZonedTime("2030-03-31T00:30:00+01:00", "Europe/Oslo"),
  };

  it.each([
    ["now()", "2030-05-06T07:08:09.010000Z"],
    ["now(timeZone='Asia/Kolkata', format='HH:mm X XX XXX Z VV')", "12:38 +0530 +0530 +05:30 +0530 Asia/Kolkata"],
    [
      `at | date("EEEE d MMMM yy, h 'o''clock' a, D QQQ YYYY-ww SSSSSSSS")`,
      "Sunday 30 December 29, 11 o'clock PM, 364 Q4 2030-01 12345678",
    ],
    ["at | date('EEEE d MMMM', locale='fr_FR')", "dimanche 30 décembre"],
    ["at | date('iso_instant', timeZone='+02:00')", "2029-12-30T23:05:09.123456789Z"],
    ["at | date('iso_week_date')", "2029-W52-7Z"],
    ["at | date('rfc_1123_date_time')", "Sun, 30 Dec 2029 23:05:09 GMT"],
    ["at | dateAdd(-457, 'MICROS', 'iso_local_time')", "23:05:09.122999789"],
    ["at | dateAdd(2, 'MONTHS', 'iso_local_date')", "2030-02-28"],
    ["[at | timestamp, at | timestampMilli, at | timestampMicro]", '[1893366309,1893366309123,"1893366309123456"]'],
    ["86400 | date('sql_seq')", "1970-01-02 00:00:00"],
    ["'2030-07-01 09:00' | date('iso_sec', timeZone='Europe/Oslo')", "2030-07-01T09:00:00+02:00"],
    ["'5 mar 30 1:02 PM +0100' | date('iso_sec', existingFormat='d MMM yy h:mm a Z')", "2030-03-05T12:02:00Z"],
    ["20300102 | date('iso_local_date_time', existingFormat='yyyyMMdd[HH]')", "2030-01-02T00:00:00"],
    ["slot | date('iso_zoned_date_time')", "2030-03-31T00:30:00+01:00[Europe/Oslo]"],
    ["slot | dateAdd(1, 'DAYS') | date('iso_sec')", "2030-04-01T00:30:00+02:00"],
    ["slot | date('dd HH', timeZone='UTC')", "30 23"],
    [
      "[dayOfWeek(slot), dayOfMonth(slot), monthOfYear(slot), hourOfDay(slot), isWeekend(slot)]",
      '["SUNDAY",31,3,0,true]',
    ],
    [
      "[isDayWeekInMonth(slot, 'SUNDAY', 'LAST'), isLastWorkingDay(slot), isLastWorkingDay('2030-03-29')]",
      "[true,false,true]",
    ],
    ["isPublicHoliday(slot, 'NO')", "true"],
  ])("give %s as Java would", async (expression, expected) => {
    const isPublicHoliday = (date: string, country: string) => date === "2030-03-31" && country === "NO";
    expect(await render(`{{ ${expression} }}`, names, { isPublicHoliday })).toBe(expected);
  });

  it.each([
    ["at | date(timeZone='local')", "no time zone"],
    ["at | date('yyyy-MM-ddTHH')", "write 'T'"],
    ["'31/02/2030' | date(existingFormat='dd/MM/yyyy')", "not a day and time that exists"],
    ["at | dateAdd(1, 'FORTNIGHTS')", "one of NANOS"],
  ])("refuse %s", async (expression, problem) => {
    await expect(render(`{{ ${expression} }}`, names)).rejects.toThrow(problem);
  });
});

it("escapes text for XML and HTML", async () => {
  expect(await render("{{ text | escape }}", { text: `<a b="c">&'` })).toBe("&lt;a b=&quot;c&quot;&gt;&amp;&#39;");
});
