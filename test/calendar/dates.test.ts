import { describe, expect, it } from "vitest";
import { parseDate, parseEndDate } from "../../src/model/dates.ts";

const read = (text: string) => new Date(parseDate(text, "Europe/Berlin").time).toISOString();

describe("a date as people type it", () => {
  it.each([
    ["2027-03-01", "2027-02-28T23:00:00.000Z"],
    [" 2027/3/1\r\n", "2027-02-28T23:00:00.000Z"],
    ["20270301T0900", "2027-03-01T08:00:00.000Z"],
    ["2027-03-01 9:00", "2027-03-01T08:00:00.000Z"],
    ["2027-03-01t09:00:00z", "2027-03-01T09:00:00.000Z"],
    ["2027-03-01 09:00 UTC", "2027-03-01T09:00:00.000Z"],
    ["2027-03-01 09:00:00.25 -0330", "2027-03-01T12:30:00.250Z"],
    ["2027-03-01T09:00:00+09:00[Asia/Tokyo]", "2027-03-01T00:00:00.000Z"],
    ["1 March 2027", "2027-02-28T23:00:00.000Z"],
    ["Mar 1, 2027 12:15 am", "2027-02-28T23:15:00.000Z"],
    ["25.03.2027", "2027-03-24T23:00:00.000Z"],
    ["03/25/2027 5pm", "2027-03-25T16:00:00.000Z"],
  ])("reads %j", (text, expected) => {
    expect(read(text)).toBe(expected);
  });

  it("takes the first of a repeated time, and moves a skipped one past the gap", () => {
    expect(read("2027-10-31 02:30")).toBe("2027-10-31T00:30:00.000Z");
    expect(read("2027-03-28 02:30")).toBe("2027-03-28T01:30:00.000Z");
  });

  it("asks which is meant when day and month could be swapped", () => {
    expect(() => parseDate("01/03/2027")).toThrow(/1 March or 3 January\? Write 2027-03-01 or 2027-01-03/);
  });

  it.each([
    "",
    "2027",
    "09:00",
    "tomorrow",
    "2027-02-30",
    "2027-03-01 25:00",
    "2027-03-01 17:00 am",
    "2027-03-01 25:00 pm",
    "13/13/2027",
    "1 Smarch 2027",
  ])("refuses %j and shows how to write one", (text) => {
    expect(() => parseDate(text)).toThrow(/Write it like 2027-03-01/);
  });

  it("refuses a long text by its length, without quoting it", () => {
    expect(() => parseDate(`2027-03-01 9${" ".repeat(1_000_000)}x`)).toThrow(
      /^A text of 1000013 characters is too long/,
    );
  });

  it("ends a bare date with its day, however long that is", () => {
    const day = parseEndDate("2027-10-31", "Europe/Berlin") - parseDate("2027-10-31", "Europe/Berlin").time;
    expect(day).toBe(25 * 3_600_000 - 1);
    expect(parseEndDate("2027-10-31 06:00")).toBe(Date.parse("2027-10-31T06:00:00Z"));
  });
});
