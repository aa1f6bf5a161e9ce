// Loaded into a node before the service: its time of day is off by the seconds that a file holds.
import { readFileSync } from "node:fs";

const realNow = Date.now;
const readOffset = () => Number(readFileSync(process.env.CLOCK_OFFSET_FILE, "utf8")) * 1000;
let offset = readOffset();

Date.now = () => realNow() + offset;
setInterval(() => {
  offset = readOffset();
}, 100).unref();
