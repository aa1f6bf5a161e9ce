import { HEAP_BYTES } from "../model/memory.ts";

const MiB = 1024 * 1024;
const LARGEST_AT_ONCE = 8;

/** A body is copied several times on its way to the store. */
const HEAP_SHARE = 1 / 16;

/** The next large body waits no longer than this for one whose sender is waiting for an execution. */
const LONGEST_TURN_MS = 1000;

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

  /** Has large bodies parsed and stored one by one, so that other work waits behind one at most. `begin` gets the turn's end. */
  awaitTurn(begin: (end: () => void) => void): void {
    this.lastTurn = this.lastTurn.then(
      () =>
        new Promise((end) => {
          setTimeout(end, LONGEST_TURN_MS).unref();
          begin(end);
        }),
    );
  }

  private makeWay(bytes: number, wholeSize: number): void {
    for (const other of this.arriving) {
      if (other.isStalled || other.size > wholeSize) other.turnAway();
      if (bytes <= this.free) return;
    }
  }
}
