import { type Browser, chromium } from "playwright-core";
import { locate } from "./servers/programs.ts";

/** The Chromium on PATH. It can look up no name, so neither it nor a page reaches past loopback. */
export async function launchChromium(): Promise<Browser> {
  return chromium.launch({
    executablePath: await locate("chromium"),
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
}
