import { addSpans, averageLength, followsCalendar, NO_TIME, type Span, shift } from "./span.ts";
import type { Timeline } from "./timeline.ts";
import type { Zone } from "./zone.ts";

/** The instants `anchor + k × step`, for every whole k. Each is counted from the anchor, so a short month leaves no drift. */
export class Steps implements Timeline {
  constructor(
    private readonly anchor: number,
    private readonly step: Span,
    private readonly zone: Zone,
  ) {}

  /** Step number `index`, moved by `extra`. */
  at(index: number, extra: Span = NO_TIME): number {
    if (followsCalendar(this.step)) return shift(this.anchor, addSpans(extra, this.step, index), this.zone);
    return shift(this.anchor + index * this.step.milliseconds, extra, this.zone);
  }

  /** The number of the last step at or before `time`. */
  indexAt(time: number): number {
    let index = Math.floor((time - this.anchor) / averageLength(this.step));
    while (this.at(index) > time) index--;
    while (this.at(index + 1) <= time) index++;
    return index;
  }

  after(time: number): number {
    return this.at(this.indexAt(time) + 1);
  }

  before(time: number): number {
    return this.at(this.indexAt(time - 1));
  }
}
