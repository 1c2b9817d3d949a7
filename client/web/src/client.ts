import * as native from './native/bindings.js';
import { nameOf } from './native/heap.js';
import { type Library, loadLibrary } from './native/library.js';
import { type GuestOptions, guestToken } from './routes.js';
import { type Transport, WebSocketTransport } from './transport.js';
import { asText, type Vector, View } from './view.js';

/** What is left out is at rest. With no `aim`, a character faces the way that it walks. */
export type Input = Partial<Omit<native.Input, 'hasAim'>>;

export interface ClientOptions {
  /** Each of these three is true by default. */
  predict?: boolean;
  simulateCloth?: boolean;
  loadLooks?: boolean;
  /** These three make the network worse on purpose, to try a game under it. */
  addedLatencyMs?: number;
  addedJitterMs?: number;
  addedLossPercent?: number;
}

const maxMessageBytes = 900;

/** One connection to a session. */
export class Client {
  readonly view: View;
  readonly #library: Library;
  readonly #transport: Transport;
  #handle: number;

  /** As a guest of a server under `--open`. Rejects with a ServerError if it gives no token. */
  static async join(server: string | URL, options: GuestOptions & ClientOptions = {}): Promise<Client> {
    // A token is short-lived, so it is fetched after the slow download.
    await loadLibrary();
    return Client.connect(server, await guestToken(server, options), options);
  }

  /** With a token from a game's own backend, as bytes or in Base64. It resolves as soon as the handshake has begun. */
  static async connect(
    server: string | URL | Transport,
    token: string | Uint8Array,
    options: ClientOptions = {},
  ): Promise<Client> {
    const library = await loadLibrary();
    const transport = typeof server === 'string' || server instanceof URL ? new WebSocketTransport(server) : server;
    return new Client(library, transport, token, options);
  }

  private constructor(library: Library, transport: Transport, token: string | Uint8Array, options: ClientOptions) {
    const { c, heap } = library;
    const { predict = true, simulateCloth = true, loadLooks = true } = options;
    const { addedLatencyMs = 0, addedJitterMs = 0, addedLossPercent = 0 } = options;
    this.#library = library;
    this.#transport = transport;
    this.#handle = heap.create((error, errorSize) => {
      const bytes = typeof token === 'string' ? new Uint8Array(native.TOKEN_BYTES) : token;
      const at = heap.lend(bytes);
      if (typeof token === 'string' && c._crumple_token_from_base64(heap.lendText(token), at) === 0)
        throw new Error(`the token is not Base64 of ${String(native.TOKEN_BYTES)} bytes`);
      const given = heap.lendStruct(native.options, {
        ownTransport: true,
        noPrediction: !predict,
        noCloth: !simulateCloth,
        noLooks: !loadLooks,
        addedLatencyMs,
        addedJitterMs,
        addedLossPercent,
      });
      return c._crumple_client_create(at, bytes.length, given, native.options.size, error, errorSize);
    });
    this.view = new View(library, c._crumple_client_view(this.#handle));
    try {
      transport.open((datagram) => {
        heap.lending(() => c._crumple_client_receive_datagram(this.#handle, heap.lend(datagram), datagram.length));
      });
    } catch (error) {
      c._crumple_client_destroy(this.#handle);
      throw error;
    }
  }

  /** Sends, receives and moves the shown world on. Call it once a frame. */
  update(): native.ClientStatus {
    const status = nameOf(native.clientStatusValues, this.#library.c._crumple_client_update(this.#handle));
    this.#flush();
    if (status === 'ended') this.#transport.close();
    return status;
  }

  /** Held until the next call. */
  setInput(input: Input): void {
    const { c, heap } = this.#library;
    heap.lending(() => {
      const given = heap.lendStruct(native.input, { ...input, hasAim: input.aim !== undefined });
      c._crumple_client_set_input(this.#handle, given, native.input.size);
    });
  }

  /** Where a spectator is looking from. The picture is most exact near it. */
  setViewpoint(position: Vector): void {
    this.#library.c._crumple_client_set_viewpoint(this.#handle, ...position);
  }

  /** To the game's rules, reliably and in order. Returns false, and sends nothing, unless it is playing. */
  sendMessage(message: string | Uint8Array): boolean {
    const { c, heap } = this.#library;
    const bytes = typeof message === 'string' ? new TextEncoder().encode(message) : message;
    if (bytes.length > maxMessageBytes)
      throw new RangeError(`a message may have ${String(maxMessageBytes)} bytes, and this has ${String(bytes.length)}`);
    return heap.lending(() => c._crumple_client_send_message(this.#handle, heap.lend(bytes), bytes.length)) !== 0;
  }

  /** Those from the game's rules that the last update received. */
  messages(): Uint8Array[] {
    const { c, heap } = this.#library;
    return heap.list(native.message, c._crumple_client_messages, this.#handle).map((message) => message.bytes);
  }

  /** What the rules keep for this player and their team. */
  ownData(): Map<string, string> {
    return asText(this.ownDataBytes());
  }
  ownDataBytes(): native.DataItem[] {
    return this.#library.heap.list(native.dataItem, this.#library.c._crumple_client_all_own_data, this.#handle);
  }

  get status(): native.ClientStatus {
    return nameOf(native.clientStatusValues, this.#library.c._crumple_client_status(this.#handle));
  }
  /** Why it has ended, in words for the player. */
  get endReason(): string {
    const { c, heap } = this.#library;
    return this.#handle === 0 ? 'this client left' : heap.text(c._crumple_client_end_reason(this.#handle));
  }
  /** While joining, from 0 to 1. */
  get joinProgress(): number {
    return this.#library.c._crumple_client_join_progress(this.#handle);
  }
  /** Under 1 while the server cannot keep up. */
  get serverSpeed(): number {
    return this.#library.c._crumple_client_server_speed(this.#handle);
  }
  /** The entity that input controls. A spectator has none. */
  get seat(): number | undefined {
    const { c, heap } = this.#library;
    const id = { size: 4, read: (_: unknown, at: number) => heap.data.getUint32(at, true) };
    return heap.find(id, (out) => c._crumple_client_seat(this.#handle, out));
  }

  /** Nothing once it is closed. */
  statistics(): native.Statistics | undefined {
    const { c, heap } = this.#library;
    return heap.find(native.statistics, (out, size) => c._crumple_client_statistics(this.#handle, out, size));
  }

  /** Tells the server, which frees the seat at once, and gives back the client's memory. */
  close(): void {
    this.#library.c._crumple_client_leave(this.#handle);
    this.#flush();
    this.#transport.close();
    this.#library.c._crumple_client_destroy(this.#handle);
    this.#handle = this.view.handle = 0;
  }

  #flush(): void {
    const { c, heap } = this.#library;
    this.#transport.send(
      heap.list(native.datagram, c._crumple_client_take_datagrams, this.#handle).map(({ bytes }) => bytes),
    );
  }
}
