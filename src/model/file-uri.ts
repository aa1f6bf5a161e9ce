import { type FlowKey, type Particulars, splitFlowKey } from "./execution.ts";

/** Files belong to the execution or the event that made them, and are pruned with it. */
export interface FileOwner {
  kind: "executions" | "events";
  id: string;
}

export interface FileAddress extends FileOwner {
  /** Below the owner, with `/` between folders. */
  path: string;
}

const FILE_URI = /^kestra:\/\/\/[^?#\s]*?\/(executions|events)\/([0-9a-z]{21})\/([^?#\s]+)$/;

// Also escapes what encodeURIComponent leaves, so that a URI can be found in a script and is one shell word.
const encodeSegment = (segment: string): string =>
  encodeURIComponent(segment.toWellFormed()).replace(/[!'()*~]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);

export function fileUri(flow: FlowKey, { kind, id, path }: FileAddress): string {
  const { namespace, flowId } = splitFlowKey(flow);
  const encodedPath = path.split("/").map(encodeSegment).join("/");
  return `kestra:///${namespace.replaceAll(".", "/")}/${flowId}/${kind}/${id}/${encodedPath}`;
}

/** Undefined for anything but a well-formed URI that stays below its owner. */
export function parseFileUri(uri: string): FileAddress | undefined {
  const [, kind, id, encodedPath] = FILE_URI.exec(uri) ?? [];
  if (!id || !encodedPath) return undefined;
  try {
    const path = decodeURIComponent(encodedPath);
    const escapes = path.split(/[/\\]/).some((segment) => segment === "" || segment === "." || segment === "..");
    return escapes || path.includes("\0") ? undefined : { kind: kind as FileOwner["kind"], id, path };
  } catch {
    return undefined;
  }
}

/** Matches what may be a file's URI inside other text. */
export const FILE_URI_IN_TEXT = /kestra:\/\/\/[\w.%/-]+/g;

export function findFileUris(text: string): string[] {
  return text.match(FILE_URI_IN_TEXT) ?? [];
}

interface FileReader {
  readonly id: string;
  readonly eventId: string | null | undefined;
  readonly particulars: Particulars;
}

/** An execution may read its own files, its event's, and those it was handed. Data can name no others. */
export function mayRead({ id, eventId, particulars }: FileReader, uri: string): boolean {
  const owner = parseFileUri(uri)?.id;
  if (owner === undefined) return false;
  const granted = particulars.grantedFiles ?? [];
  return owner === id || owner === eventId || granted.includes(uri) || granted.includes(owner);
}
