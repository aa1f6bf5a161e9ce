import { type ComponentProps, cloneElement, type ReactElement, type ReactNode, useId } from "react";
import { useChange } from "../api/queries.ts";
import { Button } from "./button.tsx";
import { Notice } from "./notice.tsx";

/** What a form holds, by the names of its controls. */
export class Fields {
  constructor(readonly data: FormData) {}

  text(name: string): string {
    return String(this.data.get(name) ?? "");
  }

  /** Undefined when it was left blank. */
  optional(name: string): string | undefined {
    return this.text(name).trim() || undefined;
  }

  isTicked(name: string): boolean {
    return this.data.has(name);
  }
}

export interface FormProps {
  verb: string;
  danger?: boolean;
  disabled?: boolean;
  submit(fields: Fields): Promise<unknown>;
  onChange?(fields: Fields): void;
  children: ReactNode;
}

/** A refusal is shown in place, and what was typed stays. */
export function Form({ verb, danger, disabled, submit, onChange, children }: FormProps): ReactNode {
  const change = useChange(submit);
  const fieldsOf = (form: HTMLFormElement): Fields => new Fields(new FormData(form));
  return (
    <form
      className="stack"
      onChange={(event) => onChange?.(fieldsOf(event.currentTarget))}
      onSubmit={(event) => {
        event.preventDefault();
        change.mutate(fieldsOf(event.currentTarget));
      }}
    >
      {children}
      {change.error && <Notice tone="bad">{change.error.message}</Notice>}
      <div className="form-foot">
        <Button type="submit" kind={danger ? "danger" : "primary"} disabled={disabled || change.isPending}>
          {verb}
        </Button>
      </div>
    </form>
  );
}

interface FieldProps {
  label: string;
  /** Beside the label, such as a type. */
  aside?: string;
  hint?: ReactNode;
  children: ReactElement<ComponentProps<"input">>;
}

export function Field({ label, aside, hint, children }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <div className="row between">
        <label htmlFor={id}>{label}</label>
        {aside && <small>{aside}</small>}
      </div>
      {cloneElement(children, { id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Tick({ children, ...input }: ComponentProps<"input">): ReactNode {
  return (
    <label className="tick">
      <input type="checkbox" {...input} /> {children}
    </label>
  );
}

export function Options({ of, label = String }: { of: readonly string[]; label?(value: string): string }): ReactNode {
  return of.map((value) => (
    <option key={value} value={value}>
      {label(value)}
    </option>
  ));
}
