import type { Socket } from "node:net";

/**
 * Calls back with each HTTP/1.1 message on a socket. It knows only Content-Length, which is all that the measured
 * systems send, and it costs a fraction of `node:http`, which matters when the generator shares the machine.
 */
export function onMessages(socket: Socket, receive: (head: string, body: string) => void): void {
  let unread = "";
  socket.setNoDelay(true).setEncoding("latin1");
  socket.on("data", (chunk: string) => {
    unread += chunk;
    for (let gap = unread.indexOf("\r\n\r\n"); gap >= 0; gap = unread.indexOf("\r\n\r\n")) {
      const head = unread.slice(0, gap);
      const end = gap + 4 + Number(/^content-length: *(\d+)/im.exec(head)?.[1] ?? 0);
      if (unread.length < end) return;
      const body = unread.slice(gap + 4, end);
      unread = unread.slice(end);
      receive(head, body);
    }
  });
}
