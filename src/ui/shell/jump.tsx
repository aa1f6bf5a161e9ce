import { CirclePlay, Search, Workflow } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useState } from "react";
import { Link, useLocation } from "wouter";
import { Dialog } from "../kit/dialog.tsx";
import { useFlowNames } from "../kit/flow-filters.tsx";
import { paths } from "./paths.ts";
import { SECTIONS, type Section } from "./sections.ts";

const MOST_FLOWS = 8;

/** Ctrl+K leads to any section, flow or execution. */
export function Jump(): ReactNode {
  const [isOpen, setOpen] = useState(false);
  useEffect(() => {
    const onKey = (event: globalThis.KeyboardEvent): void => {
      if (event.key !== "k" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      setOpen(true);
    };
    window.addEventListener("keydown", onKey);
    return () => window.removeEventListener("keydown", onKey);
  }, []);

  return (
    <>
      <button type="button" className="jump" onClick={() => setOpen(true)}>
        <Search /> Jump to <kbd>Ctrl K</kbd>
      </button>
      {isOpen && <JumpDialog close={() => setOpen(false)} />}
    </>
  );
}

function JumpDialog({ close }: { close(): void }): ReactNode {
  const [typed, setTyped] = useState("");
  const [position, setPosition] = useState(0);
  const [, navigate] = useLocation();
  const places = usePlaces(typed.trim().toLowerCase());
  const chosen = places.at(position % places.length);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "ArrowDown") setPosition(position + 1);
    else if (event.key === "ArrowUp") setPosition(position - 1);
    else if (event.key === "Enter" && chosen) {
      navigate(chosen.path);
      close();
    } else return;
    event.preventDefault();
  }

  return (
    <Dialog title="Jump to" onClose={close}>
      <input
        aria-label="A section, a flow or an execution's id"
        placeholder="A section, a flow or an execution's id"
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          setTyped(target.value);
          setPosition(0);
        }}
      />
      <nav aria-label="Matches" className="matches">
        {places.map(({ title, path, icon: Icon }) => (
          <Link key={path} href={path} onClick={close} aria-current={path === chosen?.path}>
            <Icon /> {title}
          </Link>
        ))}
      </nav>
    </Dialog>
  );
}

function usePlaces(text: string): Section[] {
  const flows = useFlowNames();
  if (/^[0-9a-z]{21}$/.test(text))
    return [{ title: `Execution ${text}`, path: paths.execution(text), icon: CirclePlay }];
  const matches = ({ title }: Section): boolean => title.toLowerCase().includes(text);
  const flowPlaces = flows.map((flow) => ({
    title: `${flow.namespace} / ${flow.flowId}`,
    path: paths.flow(flow),
    icon: Workflow,
  }));
  const search = { title: `Search executions for “${text}”`, path: paths.executions({ q: text }), icon: Search };
  return [...SECTIONS.filter(matches), ...flowPlaces.filter(matches).slice(0, MOST_FLOWS), ...(text ? [search] : [])];
}
