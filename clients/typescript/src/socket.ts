/** The platform's own WebSocket. In Node, package.json puts socket-node.ts in its place. */

export function connect(url: string): WebSocket {
  return new WebSocket(url);
}

export function hangUp(socket: WebSocket): void {
  socket.close(1000);
}
