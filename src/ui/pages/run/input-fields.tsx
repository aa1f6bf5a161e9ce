import type { ReactElement, ReactNode } from "react";
import type { Flow } from "../../api/types.ts";
import { Field, type Fields, Options } from "../../kit/form.tsx";
import { asText } from "../../text/json.ts";

/** The keys of a declared input that matter to a form. */
interface Declared {
  id: string;
  type: string;
  displayName?: string;
  description?: string;
  required?: boolean;
  defaults?: unknown;
  prefill?: unknown;
  dependsOn?: unknown;
  expression?: string;
  values?: string[];
  allowCustomValue?: boolean;
  autoSelectFirst?: boolean;
  min?: number;
  max?: number;
}

export type InputValues = Record<string, string | File>;

const HTML_TYPES: Record<string, string> = { EMAIL: "email", DATE: "date", SECRET: "password", FILE: "file" };
const EXAMPLES: Record<string, string> = {
  DATETIME: "2031-03-09T17:00:00Z",
  TIME: "17:04:05",
  DURATION: "PT5M",
  URI: "https://example.com/data.csv",
  ARRAY: '["a", "b"]',
  MULTISELECT: '["a", "b"]',
  JSON: '{"key": "value"}',
  YAML: "key: value",
};

const declarations = (inputs: Flow["inputs"]): Declared[] => inputs as unknown as Declared[];
const controlName = (id: string): string => `input:${id}`;
const isPickedFromList = ({ values, allowCustomValue }: Declared): boolean => values !== undefined && !allowCustomValue;

/** A blank field is left out, so that the service applies the default, which may be a template. */
export function inputValues(inputs: Flow["inputs"], { data }: Fields): InputValues {
  const entries = declarations(inputs).flatMap((input) => {
    const given = data.getAll(controlName(input.id)).filter((value) => (value instanceof File ? value.name : value));
    if (given.length === 0) return [];
    return [[input.id, input.type === "MULTISELECT" && isPickedFromList(input) ? JSON.stringify(given) : given[0]]];
  });
  return Object.fromEntries(entries);
}

/** Whether only the service can say which inputs are asked for, or what their choices are. */
export function areComputed(inputs: Flow["inputs"]): boolean {
  return declarations(inputs).some(({ dependsOn, expression }) => dependsOn || expression);
}

/** What the form holds before anything is typed. */
export function prefilledValues(inputs: Flow["inputs"]): InputValues {
  const prefilled = declarations(inputs).filter(({ prefill, type }) => prefill !== undefined && type !== "FILE");
  return Object.fromEntries(prefilled.map(({ id, prefill }) => [id, asText(prefill)]));
}

export function secretIds(inputs: Flow["inputs"]): string[] {
  return declarations(inputs).flatMap(({ id, type }) => (type === "SECRET" ? [id] : []));
}

export function InputFields({ inputs }: { inputs: Flow["inputs"] }): ReactNode {
  return declarations(inputs).map((input) => (
    <Field
      key={input.id}
      label={input.displayName ?? input.id}
      aside={input.type.toLowerCase() + (mustBeGiven(input) ? ", required" : "")}
      hint={input.description}
    >
      {controlFor(input)}
    </Field>
  ));
}

/** Whether a dependent input is needed is for the service to work out. */
function mustBeGiven({ required = true, defaults, dependsOn, autoSelectFirst }: Declared): boolean {
  return required && defaults === undefined && !dependsOn && !autoSelectFirst;
}

function controlFor(input: Declared): ReactElement<object> {
  const { id, type, defaults, prefill, values = [], min, max } = input;
  const common = { name: controlName(id), required: mustBeGiven(input) };
  const defaultValue = prefill === undefined || type === "FILE" ? undefined : asText(prefill);
  const example = EXAMPLES[type] ?? values[0];
  const placeholder = defaults === undefined ? example && `Such as ${example}` : `Default: ${asText(defaults)}`;

  if (type === "MULTISELECT" && isPickedFromList(input)) {
    return (
      <select {...common} multiple defaultValue={[prefill ?? []].flat().map(String)}>
        <Options of={values} />
      </select>
    );
  }
  if (type === "BOOL" || isPickedFromList(input)) {
    return (
      <select {...common} defaultValue={defaultValue}>
        <option value="">{defaults === undefined ? "Choose…" : placeholder}</option>
        <Options of={type === "BOOL" ? ["true", "false"] : values} />
      </select>
    );
  }
  const typed = { ...common, defaultValue, placeholder };
  if (["JSON", "YAML", "ARRAY", "MULTISELECT"].includes(type))
    return <textarea {...typed} rows={3} spellCheck={false} />;
  if (type === "INT" || type === "FLOAT") {
    return <input {...typed} type="number" step={type === "INT" ? 1 : "any"} min={min} max={max} />;
  }
  return <input {...typed} type={HTML_TYPES[type]} autoComplete="off" />;
}
