import type { Readable } from "node:stream";
import type { FileAddress, FileOwner } from "../../model/file-uri.ts";

export type Content = AsyncIterable<Uint8Array | string> | Uint8Array | string;

/** Where the files of executions and events are kept. Keys have `/` between folders. */
export interface FileStorage {
  /** Resolves to the size once the file is durable. A file is never seen half written. */
  write(key: string, content: Content): Promise<number>;
  /** Undefined when there is no such file. */
  open(key: string): Promise<{ body: Readable; size: number } | undefined>;
  /** The names of the folders directly inside this one, in order. */
  folders(key: string): AsyncIterable<string>;
  /** Of every file below this folder. */
  keys(folder: string): AsyncIterable<string>;
  removeFolder(key: string): Promise<void>;
}

export const OWNER_KINDS: FileOwner["kind"][] = ["executions", "events"];

/** An id begins with its time, so this much of it groups owners by about half an hour. */
export const SHELF_WIDTH = 5;

export function isShelf(name: string): boolean {
  return name.length === SHELF_WIDTH && /^[0-9a-z]+$/.test(name);
}

export function ownerFolder({ kind, id }: FileOwner): string {
  return `${kind}/${id.slice(0, SHELF_WIDTH)}/${id}`;
}

export function fileKey(address: FileAddress): string {
  return `${ownerFolder(address)}/${address.path}`;
}
