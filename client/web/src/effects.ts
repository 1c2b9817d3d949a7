import * as native from './native/bindings.js';
import type { Library } from './native/library.js';
import type { View } from './view.js';

export interface EffectsFrame {
  /** It rises with each frame. */
  number: number;
  meshes: native.EffectMesh[];
  dust: native.DustPuff[];
  crackedPanes: native.CrackedPane[];
  /**
   * Nine words for each vertex: a position, a normal, a UV, and four bytes of sRGB colour.
   * These two are the library's own memory, so read them before calling it again.
   */
  vertices: Float32Array<ArrayBuffer>;
  indices: Uint32Array<ArrayBuffer>;
}

export const effectVertexWords = native.effectVertex.size / 4;

/** A view's cloth, glass, rope, debris and dust. */
export class Effects {
  readonly #library: Library;
  #handle: number;

  constructor(view: View) {
    this.#library = view.library;
    this.#handle = view.library.c._crumple_effects_create(view.handle);
  }

  latest(): EffectsFrame {
    const { c, heap } = this.#library;
    const frame = heap.find(native.effectsFrame, (out, size) => c._crumple_effects_latest(this.#handle, out, size));
    if (!frame) throw new Error('the effects are closed');
    return {
      number: frame.number,
      meshes: heap.list(native.effectMesh, c._crumple_effects_meshes, this.#handle),
      dust: heap.list(native.dustPuff, c._crumple_effects_dust, this.#handle),
      crackedPanes: heap.list(native.crackedPane, c._crumple_effects_cracked_panes, this.#handle),
      vertices: new Float32Array(heap.data.buffer, frame.vertices, frame.vertexCount * effectVertexWords),
      indices: new Uint32Array(heap.data.buffer, frame.indices, frame.indexCount),
    };
  }

  /** Effects and terrain have the most detail near it. */
  setViewpoint(viewpoint: native.Viewpoint): void {
    const { c, heap } = this.#library;
    heap.lending(() => {
      c._crumple_effects_set_viewpoint(
        this.#handle,
        heap.lendStruct(native.viewpoint, viewpoint),
        native.viewpoint.size,
      );
    });
  }

  setSettings(settings: native.EffectsSettings): void {
    const { c, heap } = this.#library;
    const layout = native.effectsSettings;
    if (
      heap.lending(() =>
        c._crumple_effects_set_settings(this.#handle, heap.lendStruct(layout, settings), layout.size),
      ) === 0
    )
      throw new RangeError('detail must be 0.01 to 100, breaksPerFrame 1 to 1000 and brokenPanes 10 to 1000');
  }

  close(): void {
    this.#library.c._crumple_effects_destroy(this.#handle);
    this.#handle = 0;
  }
}
