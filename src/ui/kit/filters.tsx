import { Search, X } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { formatCount, inWords } from "../text/format.ts";
import { Options } from "./form.tsx";
import { Status, type StatusName } from "./status.tsx";
import { useUrlState } from "./url-state.ts";

const TYPING_PAUSE_MS = 250;
/** Thousands of options take longer to draw than the rest of a page, so most wait until the list is used. */
const OPTIONS_AT_FIRST = 100;

export function SearchFilter({ label, name = "q" }: { label: string; name?: string }): ReactNode {
  const url = useUrlState();
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef(0);
  const inUrl = url.get(name) ?? "";
  useEffect(() => () => clearTimeout(timer.current), []);
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = inUrl;
  }, [inUrl]);

  function onType(text: string): void {
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => url.set({ [name]: text }), TYPING_PAUSE_MS);
  }
  return (
    <div className="search">
      <Search />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        onChange={({ target }) => onType(target.value)}
      />
    </div>
  );
}

interface SelectFilterProps {
  name: string;
  /** What no choice means, such as "All flows". */
  any: string;
  label: string;
  values: readonly string[];
  inWords?(value: string): string;
}

export function SelectFilter({ name, any, label, values, inWords }: SelectFilterProps): ReactNode {
  const url = useUrlState();
  const chosen = url.get(name);
  const [isInUse, setInUse] = useState(false);
  const distinct = [...new Set(values)];
  const listed = isInUse ? distinct : distinct.slice(0, OPTIONS_AT_FIRST);
  return (
    <select
      aria-label={label}
      value={chosen ?? ""}
      onFocus={() => setInUse(true)}
      onChange={({ target }) => url.set({ [name]: target.value })}
    >
      <option value="">{any}</option>
      <Options of={chosen && !listed.includes(chosen) ? [...listed, chosen] : listed} label={inWords} />
    </select>
  );
}

interface StatusFilterProps<Name extends StatusName> {
  name: string;
  values: readonly Name[];
  counts?: Partial<Record<Name, number>>;
}

export function StatusFilter<Name extends StatusName>({ name, values, counts }: StatusFilterProps<Name>): ReactNode {
  const url = useUrlState();
  const chosen = url.all(name);
  const toggle = (value: Name): void =>
    url.set({ [name]: chosen.includes(value) ? chosen.filter((each) => each !== value) : [...chosen, value] });
  return (
    <fieldset className="chips" aria-label={inWords(name)}>
      {values.map((value) => (
        <button
          key={value}
          type="button"
          className="chip"
          aria-pressed={chosen.includes(value)}
          onClick={() => toggle(value)}
        >
          <Status of={value} /> {counts && <b>{formatCount(counts[value] ?? 0)}</b>}
        </button>
      ))}
    </fieldset>
  );
}

export function DateFilter({ name, label }: { name: string; label: string }): ReactNode {
  const url = useUrlState();
  return (
    <label className="date-filter">
      {label}
      <input type="date" value={url.get(name) ?? ""} onChange={({ target }) => url.set({ [name]: target.value })} />
    </label>
  );
}

/** Filters that came from a link and have no control of their own. */
export function LinkedFilter({ name, label }: { name: string; label: string }): ReactNode {
  const url = useUrlState();
  const values = url.all(name);
  return values.map((value) => (
    <button
      key={value}
      type="button"
      className="chip"
      title="Remove this filter"
      onClick={() => url.set({ [name]: values.filter((each) => each !== value) })}
    >
      {label} <b className="clip">{value}</b> <X />
    </button>
  ));
}
