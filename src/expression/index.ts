export { TemplateError } from "./errors.ts";
export { matchesWhole } from "./matching.ts";
export { hasMarkup } from "./syntax/parse-template.ts";
export { compileTemplate, type Template, type TemplateOptions } from "./template.ts";
export { printValue } from "./values/print.ts";
