import { Color, Group, Matrix4, type Object3D, Quaternion, Vector3 } from 'three';

import { Changes, type CrackedPane, type Drawable, type InstanceChange, type View } from '../index.js';
import { Batch } from './batch.js';
import { type MaterialHook, Materials } from './materials.js';

/** A material's first batch is small, since a level may have hundreds. Each later one is twice as large. */
const smallestBatchVertices = 2 ** 12;
const largestBatchVertices = 2 ** 18;

interface Placement {
  batch: Batch;
  slot: number;
  drawable: Drawable;
}

const scratch = {
  position: new Vector3(),
  rotation: new Quaternion(),
  scale: new Vector3(1, 1, 1),
  matrix: new Matrix4(),
  colour: new Color(),
};

/** Keeps batches equal to a view's drawables, from its changes. */
export class Instances extends Group {
  readonly #view: View;
  readonly #origin: Vector3;
  readonly #changes: Changes;
  readonly #materials: Materials;
  readonly #batchesOfMaterial = new Map<number, Batch[]>();
  /** A mesh may be drawn in more than one material. */
  readonly #batchesOfMesh = new Map<number, Map<number, Batch>>();
  readonly #placements = new Map<number, Placement>();
  /** The pieces that may be cracked panes. */
  readonly #damaged = new Set<Placement>();

  constructor(view: View, origin: Vector3, hook: MaterialHook | undefined) {
    super();
    this.#view = view;
    this.#origin = origin;
    this.#changes = new Changes(view);
    this.#materials = new Materials(view, hook);
  }

  update(): void {
    this.#changes.update();
    const instances = this.#changes.instances();
    for (const { kind, instance } of instances) {
      if (kind === 'removed') this.#removeInstance(instance);
    }
    for (const { kind, id } of this.#changes.meshes()) {
      if (kind === 'removed') this.#removeMesh(id);
      else if (kind === 'updated') this.#updateMesh(id);
    }
    for (const { kind, id } of this.#changes.materials()) {
      if (kind === 'removed') this.#materials.remove(id);
    }
    for (const { kind, id } of this.#changes.images()) {
      if (kind === 'removed') this.#materials.removeImage(id);
    }
    for (const change of instances) {
      if (change.kind !== 'removed') this.#place(change);
    }
  }

  /** The effects draw these. */
  hidePanes(panes: CrackedPane[]): void {
    const key = (body: number, group: number): number => body * 2 ** 16 + group;
    const hidden = new Set(panes.map((pane) => key(pane.body, pane.group)));
    for (const { batch, slot, drawable } of this.#damaged)
      batch.setVisibleAt(slot, !hidden.has(key(drawable.body, drawable.index)));
  }

  drawableAt(object: Object3D, slot: number | undefined): Drawable | undefined {
    for (const placement of this.#placements.values()) {
      if (placement.batch === object && placement.slot === slot) return placement.drawable;
    }
    return undefined;
  }

  override dispose(): void {
    for (const batch of [...this.#batchesOfMaterial.values()].flat()) batch.dispose();
    this.clear();
    this.#materials.dispose();
    this.#changes.close();
  }

  #place({ kind, instance, drawable }: InstanceChange): void {
    let placement = this.#placements.get(instance);
    if (!placement) {
      const batch = this.#batchFor(drawable);
      placement = { batch, slot: batch.addInstanceOf(drawable.mesh), drawable };
      this.#placements.set(instance, placement);
    }
    const { batch, slot } = placement;
    const { position, rotation, scale, matrix, colour } = scratch;
    placement.drawable = drawable;
    position.fromArray(drawable.position).sub(this.#origin);
    batch.setMatrixAt(slot, matrix.compose(position, rotation.fromArray(drawable.rotation), scale));
    if (kind === 'moved') return;
    batch.setColorAt(slot, colour.fromArray(drawable.tint)).setVisibleAt(slot, true);
    if (drawable.damaged && drawable.kind === 'group') this.#damaged.add(placement);
    else this.#damaged.delete(placement);
  }

  #batchFor(drawable: Drawable): Batch {
    const holders = this.#batchesOfMesh.get(drawable.mesh) ?? new Map<number, Batch>();
    let batch = holders.get(drawable.material);
    if (batch) return batch;
    const mesh = this.#view.findMesh(drawable.mesh);
    if (!mesh) throw new Error(`the view has no mesh ${String(drawable.mesh)}`);
    const batches = this.#batchesOfMaterial.get(drawable.material) ?? [];
    batch = batches.find((each) => each.tryAddMesh(mesh));
    if (!batch) {
      const size = Math.min(smallestBatchVertices * 2 ** batches.length, largestBatchVertices);
      const material = this.#materials.get(drawable.material);
      batch = new Batch(Math.max(size, mesh.vertexCount), Math.max(4 * size, mesh.indexCount), material);
      batch.tryAddMesh(mesh);
      this.#batchesOfMaterial.set(drawable.material, [...batches, batch]);
      this.add(batch);
    }
    this.#batchesOfMesh.set(drawable.mesh, holders.set(drawable.material, batch));
    return batch;
  }

  #removeInstance(instance: number): void {
    const placement = this.#placements.get(instance);
    if (!placement) return;
    placement.batch.deleteInstance(placement.slot);
    this.#placements.delete(instance);
    this.#damaged.delete(placement);
  }

  #updateMesh(id: number): void {
    const holders = this.#batchesOfMesh.get(id);
    const mesh = holders && this.#view.findMesh(id);
    if (mesh) for (const batch of holders.values()) batch.updateMesh(mesh);
  }

  #removeMesh(id: number): void {
    for (const [material, batch] of this.#batchesOfMesh.get(id) ?? []) {
      batch.removeMesh(id);
      if (!batch.isEmpty) continue;
      batch.removeFromParent().dispose();
      const others = this.#batchesOfMaterial.get(material)?.filter((each) => each !== batch) ?? [];
      if (others.length > 0) this.#batchesOfMaterial.set(material, others);
      else this.#batchesOfMaterial.delete(material);
    }
    this.#batchesOfMesh.delete(id);
  }
}
