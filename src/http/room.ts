import { HEAP_BYTES } from "../model/memory.ts";

const MiB = 1024 * 1024;
const LARGEST_AT_ONCE = 8;

/** A body is copied several times on its way to the store. */
const HEAP_SHARE = 1 / 16;

/** So that a request that is slow for reasons of its own does not hold up every large body. */
const LONGEST_TURN_MS = 5000;

/** A body whose sender has more to send. */
export interface Arriving {
  readonly size: number;
  readonly isStalled: boolean;
  /** Refuses it, and gives its room back. */
  turnAway(): void;
}

/** The memory that all request bodies share, in bytes. */
export class Room {
  readonly arriving = new Set<Arriving>();
  private free: number;
  private lastTurn: Promise<void> = Promise.resolve();

  constructor(readonly maxBodySize: number) {
    const ample = Math.max(LARGEST_AT_ONCE * maxBodySize, 64 * MiB);
    // One of the largest must fit even when it comes compressed, and so is there twice.
    this.free = Math.max(Math.min(ample, HEAP_SHARE * HEAP_BYTES), 2 * maxBodySize);
  }

  /** Finds room for part of a body of `wholeSize`. Stalled and larger bodies make way, so they cannot starve it. */
  take(bytes: number, wholeSize: number): boolean {
    if (bytes > this.free) this.makeWay(bytes, wholeSize);
    if (bytes > this.free) return false;
    this.free -= bytes;
    return true;
  }

  giveBack(bytes: number): void {
    this.free += bytes;
  }

  /** Large bodies are parsed and stored one by one, so that other work waits behind one at most. */
  awaitTurn(begin: (endTurn: () => void) => void): void {
    const turn = (endTurn: () => void): void => {
      setTimeout(endTurn, LONGEST_TURN_MS).unref();
      begin(endTurn);
    };
    this.lastTurn = this.lastTurn.then(() => new Promise<void>(turn));
  }

  private makeWay(bytes: number, wholeSize: number): void {
    for (const other of this.arriving) {
      if (other.isStalled || other.size > wholeSize) other.turnAway();
      if (bytes <= this.free) return;
    }
  }
}
