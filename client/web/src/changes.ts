import * as native from './native/bindings.js';
import type { Library } from './native/library.js';
import type { View } from './view.js';

/** What has changed in a view since this reader last looked. Its first update adds everything. */
export class Changes {
  readonly #library: Library;
  #handle: number;

  constructor(view: View) {
    this.#library = view.library;
    this.#handle = view.library.c._crumple_changes_create(view.handle);
  }

  /** Makes the lists below. */
  update(): void {
    if (this.#library.c._crumple_changes_update(this.#handle) === 0)
      throw new Error('the changes cannot be read: their reader is closed, or memory has run out');
  }

  images(): native.Change[] {
    return this.#library.heap.list(native.change, this.#library.c._crumple_changes_images, this.#handle);
  }
  materials(): native.Change[] {
    return this.#library.heap.list(native.change, this.#library.c._crumple_changes_materials, this.#handle);
  }
  meshes(): native.Change[] {
    return this.#library.heap.list(native.change, this.#library.c._crumple_changes_meshes, this.#handle);
  }
  entities(): native.Change[] {
    return this.#library.heap.list(native.change, this.#library.c._crumple_changes_entities, this.#handle);
  }
  bodies(): native.Change[] {
    return this.#library.heap.list(native.change, this.#library.c._crumple_changes_bodies, this.#handle);
  }
  instances(): native.InstanceChange[] {
    return this.#library.heap.list(native.instanceChange, this.#library.c._crumple_changes_instances, this.#handle);
  }

  close(): void {
    this.#library.c._crumple_changes_destroy(this.#handle);
    this.#handle = 0;
  }
}
