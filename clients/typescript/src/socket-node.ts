/** Node 20 has no WebSocket of its own, and a later Node's cannot let go of a dead connection. */
import NodeSocket from "ws";

export function connect(url: string): WebSocket {
  return new NodeSocket(url, { perMessageDeflate: false }) as unknown as WebSocket;
}

export function hangUp(socket: WebSocket): void {
  socket.close(1000);
  // Waiting for a dead peer to answer would keep the process alive for 30 seconds.
  setTimeout(() => (socket as unknown as NodeSocket).terminate(), 1000).unref();
}
