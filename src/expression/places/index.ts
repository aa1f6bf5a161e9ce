import type { Place } from "../../model/template.ts";
import { html } from "./html.ts";
import { javascript } from "./javascript.ts";
import { json } from "./json.ts";
import type { Language } from "./language.ts";
import { fileName, header } from "./names.ts";
import { python } from "./python.ts";
import { shell } from "./shell.ts";
import { form, url } from "./url.ts";
import { xml } from "./xml.ts";

export const LANGUAGES: Record<Place, Language | undefined> = {
  text: undefined,
  shell,
  python,
  javascript,
  json,
  xml,
  html,
  url,
  form,
  header,
  "file-name": fileName,
};
