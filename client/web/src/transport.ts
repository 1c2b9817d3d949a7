import { routeUrl } from './routes.js';

/** Carries a client's datagrams. It may lose, repeat and reorder them. */
export interface Transport {
  /** The client calls this once, with where to put what arrives. */
  open(receive: (datagram: Uint8Array) => void): void;
  /** Called in each update, even with none. */
  send(datagrams: Uint8Array<ArrayBuffer>[]): void;
  close(): void;
}

/** Past this, input is stale by the time that it would go, and a later datagram repeats whatever matters. */
const maxUnsentBytes = 8192;
/** A server sends ten times a second or more, so a socket that is silent for this long is dead. */
const maxSilenceMs = 4000;
const reopenAfterMs = 1000;
/** A frame that took longer is the page's own stall, in which no message could be delivered. */
const longestFrameMs = 250;

/** One datagram in each message. It opens another socket when one is lost, and the client resumes over that. */
export class WebSocketTransport implements Transport {
  readonly #url: URL;
  #receive: ((datagram: Uint8Array) => void) | undefined;
  #socket: WebSocket | undefined;
  #silenceMs = 0;
  #lastSend = performance.now();

  constructor(server: string | URL) {
    this.#url = routeUrl(server, 'socket');
    this.#url.protocol = this.#url.protocol.replace('http', 'ws');
  }

  open(receive: (datagram: Uint8Array) => void): void {
    this.close();
    this.#receive = receive;
    this.#silenceMs = 0;
    this.#socket = new WebSocket(this.#url);
    this.#socket.binaryType = 'arraybuffer';
    this.#socket.onmessage = ({ data }: MessageEvent<unknown>) => {
      this.#silenceMs = 0;
      if (data instanceof ArrayBuffer) receive(new Uint8Array(data));
    };
  }

  send(datagrams: Uint8Array<ArrayBuffer>[]): void {
    const socket = this.#socket;
    if (!socket || !this.#receive) return;
    const now = performance.now();
    this.#silenceMs += Math.min(now - this.#lastSend, longestFrameMs);
    this.#lastSend = now;
    if (this.#silenceMs > (socket.readyState === WebSocket.CLOSED ? reopenAfterMs : maxSilenceMs))
      this.open(this.#receive);
    for (const datagram of datagrams) {
      if (socket.readyState === WebSocket.OPEN && socket.bufferedAmount < maxUnsentBytes) socket.send(datagram);
    }
  }

  close(): void {
    if (!this.#socket) return;
    this.#socket.onmessage = null;
    this.#socket.close();
    this.#socket = undefined;
  }
}
