import { BatchedMesh, Box3, BufferAttribute, BufferGeometry, type Material, Sphere } from 'three';

import type { Mesh } from '../index.js';

const vertexFloats = 12;
const firstInstanceCount = 16;

function geometryOf(mesh: Mesh): BufferGeometry {
  const column = (first: number, width: number): BufferAttribute => {
    const values = new Float32Array(mesh.vertexCount * width);
    for (let from = first, to = 0; to < values.length; from += vertexFloats) {
      for (let i = 0; i < width; i++) values[to++] = mesh.vertices[from + i] ?? 0;
    }
    return new BufferAttribute(values, width);
  };
  const damage = mesh.damage.length > 0 ? mesh.damage : new Float32Array(mesh.vertexCount * 2);
  const geometry = new BufferGeometry()
    .setAttribute('position', column(0, 3))
    .setAttribute('normal', column(3, 3))
    .setAttribute('uv', column(6, 2))
    .setAttribute('color', column(8, 4))
    .setAttribute('damage', new BufferAttribute(damage, 2))
    .setIndex(new BufferAttribute(mesh.indices, 1));
  geometry.boundingBox = new Box3().setFromArray([...mesh.low, ...mesh.high]);
  geometry.boundingSphere = geometry.boundingBox.getBoundingSphere(new Sphere());
  return geometry;
}

/** Meshes of one material that share buffers, so that one call draws all of their instances. */
export class Batch extends BatchedMesh {
  /** By the view's mesh id. */
  readonly #geometries = new Map<number, number>();
  readonly #vertexCapacity: number;
  #freedVertices = 0;
  #freedIndices = 0;

  constructor(vertexCapacity: number, indexCapacity: number, material: Material) {
    super(firstInstanceCount, vertexCapacity, indexCapacity, material);
    this.#vertexCapacity = vertexCapacity;
    // Its instances are culled one by one, and a bound around them all would go stale.
    this.frustumCulled = false;
    this.sortObjects = material.transparent;
    this.castShadow = !material.transparent;
    this.receiveShadow = true;
  }

  get isEmpty(): boolean {
    return this.#geometries.size === 0;
  }

  /** Returns whether there was room. */
  tryAddMesh(mesh: Mesh): boolean {
    const fits = (vertices: number, indices: number): boolean =>
      mesh.vertexCount <= this.unusedVertexCount + vertices && mesh.indexCount <= this.unusedIndexCount + indices;
    if (!fits(0, 0)) {
      // Closing the gaps uploads the buffers again, so it waits until that wins much.
      if (this.#freedVertices < this.#vertexCapacity / 4 || !fits(this.#freedVertices, this.#freedIndices))
        return false;
      this.optimize();
      this.#freedVertices = this.#freedIndices = 0;
    }
    this.#geometries.set(mesh.id, this.addGeometry(geometryOf(mesh)));
    return true;
  }

  updateMesh(mesh: Mesh): void {
    this.setGeometryAt(this.#geometryId(mesh.id), geometryOf(mesh));
  }

  removeMesh(mesh: number): void {
    const id = this.#geometryId(mesh);
    const range = this.getGeometryRangeAt(id);
    this.#freedVertices += range.reservedVertexCount;
    this.#freedIndices += range.reservedIndexCount;
    this.deleteGeometry(id);
    this.#geometries.delete(mesh);
  }

  addInstanceOf(mesh: number): number {
    if (this.instanceCount === this.maxInstanceCount) this.setInstanceCount(2 * this.maxInstanceCount);
    return this.addInstance(this.#geometryId(mesh));
  }

  #geometryId(mesh: number): number {
    const id = this.#geometries.get(mesh);
    if (id === undefined) throw new Error(`mesh ${String(mesh)} is not in this batch`);
    return id;
  }
}
