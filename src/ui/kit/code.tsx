import { Copy } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { Button } from "./button.tsx";
import { toast } from "./toasts.tsx";

/** Text to read or to copy. */
export function Code({ children }: { children: string }): ReactNode {
  const block = useRef<HTMLPreElement>(null);
  async function copy(): Promise<void> {
    if (block.current) getSelection()?.selectAllChildren(block.current);
    // Browsers keep the clipboard from a page that is served over plain HTTP.
    if (!isSecureContext) return toast("Selected. Press Ctrl+C to copy it.");
    await navigator.clipboard.writeText(children);
    toast("Copied.");
  }
  return (
    <div className="code">
      <pre ref={block}>{children}</pre>
      <Button kind="quiet" icon={Copy} aria-label="Copy" onClick={copy} />
    </div>
  );
}
