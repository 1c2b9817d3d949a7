import * as native from './native/bindings.js';
import type { ListCall, Readable } from './native/heap.js';
import type { Library } from './native/library.js';

export type Vector = [number, number, number];

export interface QueryFilter {
  /** Layers, of which a body must have one. All by default. */
  mask?: number;
  /** Entities to pass through. */
  ignore?: readonly number[];
}

/** Key-value data, with its values read as UTF-8. */
export function asText(items: native.DataItem[]): Map<string, string> {
  const decoder = new TextDecoder();
  return new Map(items.map((item) => [item.key, decoder.decode(item.value)]));
}

/** A world at one moment. All that it returns is a copy. Once its owner is closed, it is empty. */
export class View {
  /** @internal */
  readonly library: Library;
  /** @internal */
  handle: number;

  /** @internal */
  constructor(library: Library, handle: number) {
    this.library = library;
    this.handle = handle;
  }

  /** The server's tick that is shown, with its fraction. */
  get tick(): number {
    return this.library.c._crumple_view_tick(this.handle);
  }
  get tickRate(): number {
    return this.library.c._crumple_view_tick_rate(this.handle);
  }

  entities(): native.Entity[] {
    return this.#list(native.entity, this.library.c._crumple_view_entities);
  }
  bodies(): native.Body[] {
    return this.#list(native.body, this.library.c._crumple_view_bodies);
  }
  /** What came within earshot in the last update. */
  hits(): native.Hit[] {
    return this.#list(native.hit, this.library.c._crumple_view_hits);
  }
  drawables(): native.Drawable[] {
    return this.#list(native.drawable, this.library.c._crumple_view_drawables);
  }
  vehicles(): native.Vehicle[] {
    return this.#list(native.vehicle, this.library.c._crumple_view_vehicles);
  }
  wheels(): native.Wheel[] {
    return this.#list(native.wheel, this.library.c._crumple_view_wheels);
  }
  characters(): native.Character[] {
    return this.#list(native.character, this.library.c._crumple_view_characters);
  }
  /** Those of every character, in the same order. */
  bones(): native.Bone[] {
    return this.#list(native.bone, this.library.c._crumple_view_bones);
  }
  lattices(): native.Lattice[] {
    return this.#list(native.lattice, this.library.c._crumple_view_lattices);
  }
  zones(): native.Zone[] {
    return this.#list(native.zone, this.library.c._crumple_view_zones);
  }
  panes(): native.Pane[] {
    return this.#list(native.pane, this.library.c._crumple_view_panes);
  }
  lamps(): native.Pane[] {
    return this.#list(native.pane, this.library.c._crumple_view_lamps);
  }
  waters(): native.Water[] {
    return this.#list(native.water, this.library.c._crumple_view_waters);
  }
  /** The world's key-value data, in order of key. */
  data(): Map<string, string> {
    return asText(this.dataBytes());
  }
  dataBytes(): native.DataItem[] {
    return this.#list(native.dataItem, this.library.c._crumple_view_data);
  }

  findEntity(idOrName: number | string): native.Entity | undefined {
    const { c, heap } = this.library;
    if (typeof idOrName === 'number') return this.#find(native.entity, c._crumple_view_find_entity, idOrName);
    return heap.lending(() => this.#find(native.entity, c._crumple_view_find_entity_named, heap.lendText(idOrName)));
  }
  findBody(id: number): native.Body | undefined {
    return this.#find(native.body, this.library.c._crumple_view_find_body, id);
  }
  mainBodyOf(entity: number): native.Body | undefined {
    return this.#find(native.body, this.library.c._crumple_view_main_body_of, entity);
  }
  /** Nothing unless the entity is a character in a vehicle. */
  seatingOf(entity: number): native.Seating | undefined {
    return this.#find(native.seating, this.library.c._crumple_view_seating_of, entity);
  }
  findMesh(id: number): native.Mesh | undefined {
    return this.#find(native.mesh, this.library.c._crumple_view_find_mesh, id);
  }
  findMaterial(id: number): native.Material | undefined {
    return this.#find(native.material, this.library.c._crumple_view_find_material, id);
  }
  findImage(id: number): native.Image | undefined {
    return this.#find(native.image, this.library.c._crumple_view_find_image, id);
  }

  castRay(from: Vector, to: Vector, filter: QueryFilter = {}): native.RayHit | undefined {
    const { c, heap } = this.library;
    return heap.find(native.rayHit, (out, size) =>
      c._crumple_view_cast_ray(this.handle, this.#lendRay(from, to, filter), native.ray.size, out, size),
    );
  }

  sweepSphere(from: Vector, to: Vector, radius: number, filter: QueryFilter = {}): native.RayHit | undefined {
    const { c, heap } = this.library;
    return heap.find(native.rayHit, (out, size) =>
      c._crumple_view_sweep_sphere(this.handle, this.#lendRay(from, to, filter), native.ray.size, radius, out, size),
    );
  }

  overlapSphere(centre: Vector, radius: number, filter: QueryFilter = {}): native.Overlap[] {
    const { c, heap } = this.library;
    return heap.lending(() => {
      const sphere = heap.lendStruct(native.sphere, { centre, radius, ...this.#lendFilter(filter) });
      return this.#list(native.overlap, (view, ...list) =>
        c._crumple_view_overlap_sphere(view, sphere, native.sphere.size, ...list),
      );
    });
  }

  #lendFilter({ mask = 0, ignore = [] }: QueryFilter): Pick<native.Ray, 'mask' | 'ignore' | 'ignoreCount'> {
    return { mask, ignore: this.library.heap.lend(Uint32Array.from(ignore)), ignoreCount: ignore.length };
  }

  #lendRay(from: Vector, to: Vector, filter: QueryFilter): number {
    return this.library.heap.lendStruct(native.ray, { from, to, ...this.#lendFilter(filter) });
  }

  #list<T>(layout: Readable<T>, call: ListCall): T[] {
    return this.library.heap.list(layout, call, this.handle);
  }

  #find<T>(
    layout: Readable<T>,
    call: (view: number, key: number, out: number, size: number) => number,
    key: number,
  ): T | undefined {
    return this.library.heap.find(layout, (out, size) => call(this.handle, key, out, size));
  }
}
