import { X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Notice } from "./notice.tsx";

interface Toast {
  message: string;
  tone: "good" | "bad";
}

const SHOWN_MS = 5000;
let show: (latest: Toast) => void = () => undefined;

export function toast(message: string, tone: Toast["tone"] = "good"): void {
  show({ message, tone });
}

/** Shows the latest. A failure stays until it is dismissed. */
export function Toasts(): ReactNode {
  const [latest, setLatest] = useState<Toast>();
  useEffect(() => {
    show = setLatest;
    if (latest?.tone !== "good") return undefined;
    const timer = setTimeout(() => setLatest(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [latest]);

  const dismiss = (
    <button type="button" className="button quiet" aria-label="Dismiss" onClick={() => setLatest(undefined)}>
      <X />
    </button>
  );
  return (
    <div className="toasts" role="status">
      {latest && (
        <Notice tone={latest.tone} action={dismiss}>
          {latest.message}
        </Notice>
      )}
    </div>
  );
}
