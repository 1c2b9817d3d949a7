import type { Runtime } from './emscripten.js';

export interface Readable<T> {
  size: number;
  read(heap: Heap, at: number): T;
}
export interface Writable<T> {
  size: number;
  write(heap: Heap, at: number, value: Partial<T>): void;
}
/** A C call that returns how many items there are, and writes up to `capacity` of them. */
export type ListCall = (handle: number, out: number, capacity: number, itemSize: number) => number;

export function nameOf<Name extends string>(names: readonly Name[], value: number): Name {
  const name = names[value];
  if (name === undefined) throw new RangeError(`${String(value)} is none of ${names.join(', ')}`);
  return name;
}

export function numberOf<Name extends string>(names: readonly Name[], name: Name): number {
  if (!names.includes(name)) throw new RangeError(`"${name}" is none of ${names.join(', ')}`);
  return names.indexOf(name);
}

const errorBytes = 1024;

/** A module's memory. Any call into the module may replace its buffer, so nothing keeps a view of that. */
export class Heap {
  readonly #runtime: Runtime;
  #bytes: Uint8Array<ArrayBuffer>;
  #data: DataView<ArrayBuffer>;
  #output = { at: 0, size: 0 };
  #lent: number[] = [];

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#bytes = runtime.HEAPU8;
    this.#data = new DataView(this.#bytes.buffer);
  }

  get data(): DataView<ArrayBuffer> {
    if (this.#bytes !== this.#runtime.HEAPU8) {
      this.#bytes = this.#runtime.HEAPU8;
      this.#data = new DataView(this.#bytes.buffer);
    }
    return this.#data;
  }

  text(at: number): string {
    return this.#runtime.UTF8ToString(at);
  }

  /** Empty for a null pointer. */
  copy<T extends { slice(): T }>(
    Kind: new (buffer: ArrayBuffer, at: number, length: number) => T,
    at: number,
    length: number,
  ): T {
    return new Kind(this.data.buffer, at, at === 0 ? 0 : length).slice();
  }

  /** Runs `call`, and then frees all that it has lent to the module. */
  lending<Result>(call: () => Result): Result {
    const before = this.#lent.length;
    try {
      return call();
    } finally {
      for (const at of this.#lent.splice(before)) this.#runtime._free(at);
    }
  }

  lend(bytes: ArrayBufferView): number {
    const at = this.#lendZeros(bytes.byteLength);
    this.#runtime.HEAPU8.set(new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength), at);
    return at;
  }

  lendText(text: string): number {
    return this.lend(new TextEncoder().encode(`${text}\0`));
  }

  lendStruct<T>(layout: Writable<T>, value: Partial<T>): number {
    const at = this.#lendZeros(layout.size);
    layout.write(this, at, value);
    return at;
  }

  setText(at: number, text: string): void {
    const lent = this.lendText(text);
    this.data.setUint32(at, lent, true);
  }

  /** The handle that a C call makes, or else an Error with its message. */
  create(call: (error: number, errorSize: number) => number): number {
    return this.lending(() => {
      const error = this.#lendZeros(errorBytes);
      const handle = call(error, errorBytes);
      if (handle === 0) throw new Error(this.text(error));
      return handle;
    });
  }

  /** For a C call that returns whether it has written a struct. */
  find<T>(layout: Readable<T>, call: (out: number, size: number) => number): T | undefined {
    return this.lending(() => {
      const out = this.#reserveOutput(layout.size);
      return call(out, layout.size) === 0 ? undefined : layout.read(this, out);
    });
  }

  list<T>(layout: Readable<T>, call: ListCall, handle: number): T[] {
    const count = call(handle, 0, 0, 0);
    if (count === 0) return [];
    const out = this.#reserveOutput(count * layout.size);
    call(handle, out, count, layout.size);
    const items = new Array<T>(count);
    for (let i = 0; i < count; i++) items[i] = layout.read(this, out + i * layout.size);
    return items;
  }

  #allocate(size: number): number {
    const at = this.#runtime._malloc(Math.max(size, 1));
    if (at === 0) throw new RangeError(`there is no memory for ${String(size)} more bytes`);
    return at;
  }

  #lendZeros(size: number): number {
    const at = this.#allocate(size);
    this.#lent.push(at);
    this.#runtime.HEAPU8.fill(0, at, at + size);
    return at;
  }

  #reserveOutput(size: number): number {
    if (size > this.#output.size) {
      const at = this.#allocate(2 * size);
      this.#runtime._free(this.#output.at);
      this.#output = { at, size: 2 * size };
    }
    return this.#output.at;
  }
}
