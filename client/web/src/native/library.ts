import type { Functions } from './bindings.js';
import instantiate from './client.js';
import type { Runtime } from './emscripten.js';
import { Heap } from './heap.js';

/** The client library, which all of a page's clients and playbacks share. */
export interface Library {
  c: Runtime & Functions;
  heap: Heap;
}

let loading: Promise<Library> | undefined;

export function loadLibrary(): Promise<Library> {
  loading ??= instantiate().then(
    (c) => ({ c, heap: new Heap(c) }),
    (cause: unknown) => {
      // A download that has failed may be tried again.
      loading = undefined;
      const isOtherFile = String(cause).includes('magic');
      const hint = isOtherFile
        ? ' Another file came in its place. An older Vite needs "crumple-client" in optimizeDeps.exclude.'
        : '';
      throw new Error(`the client's WebAssembly did not load.${hint} ${String(cause)}`, { cause });
    },
  );
  return loading;
}
