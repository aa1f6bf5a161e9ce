import { parseJson } from "../../src/model/json.ts";

/** Untyped, as from `JSON.parse`: its shape is what the test is about to check. Long integers stay exact. */
export const readJson = (text: string): any => parseJson(text);
