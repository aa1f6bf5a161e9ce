/** The bundle is one flat folder, so the thread's entry lies beside whichever file this ends up in. */
export const threadUrl: URL = new URL("./sqlite-thread.js", import.meta.url);
