import {
  BufferAttribute,
  BufferGeometry,
  Color,
  DataTexture,
  DoubleSide,
  DynamicDrawUsage,
  Group,
  LinearFilter,
  type Material,
  Mesh,
  MeshBasicMaterial,
  MeshStandardMaterial,
  type Quaternion,
  SRGBColorSpace,
  Vector3,
} from 'three';

import { effectVertexWords } from '../effects.js';
import type { DustPuff, EffectMaterial, EffectMesh, EffectsFrame } from '../index.js';

const linearOfSrgb = Float32Array.from(
  { length: 256 },
  (_, byte) => new Color().setRGB(byte / 255, 0, 0, SRGBColorSpace).r,
);
const attributeWidths = { position: 3, normal: 3, uv: 2, color: 4 };
type Columns = Record<keyof typeof attributeWidths, Float32Array> & { index: Uint32Array };

function putColour(colours: Float32Array, vertex: number, srgb: ArrayLike<number>, at: number): void {
  for (let i = 0; i < 3; i++) colours[4 * vertex + i] = linearOfSrgb[srgb[at + i] ?? 0] ?? 0;
  colours[4 * vertex + 3] = (srgb[at + 3] ?? 0) / 255;
}

/** Triangles that are written anew in each frame. */
class StreamedMesh extends Mesh<BufferGeometry, Material> {
  #columns: Columns | undefined;

  constructor(material: Material) {
    super(new BufferGeometry(), material);
    this.frustumCulled = false;
    this.castShadow = material.depthWrite;
    this.receiveShadow = true;
    this.visible = false;
  }

  /** Rays pass through effects, whose bounds are never up to date. */
  override raycast(): void {
    return;
  }

  /** The arrays to fill. */
  begin(vertices: number, indices: number): Columns {
    if (!this.#columns || this.#columns.position.length < 3 * vertices || this.#columns.index.length < indices) {
      const floats = (width: number): Float32Array => new Float32Array(2 * vertices * width);
      const columns = {
        position: floats(3),
        normal: floats(3),
        uv: floats(2),
        color: floats(4),
        index: new Uint32Array(2 * indices),
      };
      this.geometry.dispose();
      this.geometry = new BufferGeometry().setIndex(new BufferAttribute(columns.index, 1).setUsage(DynamicDrawUsage));
      for (const name of Object.keys(attributeWidths) as (keyof typeof attributeWidths)[])
        this.geometry.setAttribute(
          name,
          new BufferAttribute(columns[name], attributeWidths[name]).setUsage(DynamicDrawUsage),
        );
      this.#columns = columns;
    }
    for (const attribute of [...Object.values(this.geometry.attributes), this.geometry.index]) {
      if (!(attribute instanceof BufferAttribute)) continue;
      attribute.clearUpdateRanges();
      attribute.addUpdateRange(0, attribute === this.geometry.index ? indices : vertices * attribute.itemSize);
      attribute.needsUpdate = true;
    }
    this.geometry.setDrawRange(0, indices);
    this.visible = indices > 0;
    return this.#columns;
  }
}

/** White, and thinning to nothing at its rim. */
function puffTexture(): DataTexture {
  const side = 32;
  const texels = new Uint8Array(4 * side * side).fill(255);
  for (let i = 0; i < side * side; i++) {
    const radius = Math.hypot((i % side) + 0.5 - side / 2, Math.floor(i / side) + 0.5 - side / 2) / (side / 2);
    texels[4 * i + 3] = 255 * Math.max(1 - radius * radius, 0) ** 2;
  }
  return Object.assign(new DataTexture(texels, side, side), {
    magFilter: LinearFilter,
    minFilter: LinearFilter,
    needsUpdate: true,
  });
}

/** Cloth, glass, rope, debris and dust, in one draw each. */
export class EffectMeshes extends Group {
  readonly #origin: Vector3;
  readonly #meshes = new Map<EffectMaterial, StreamedMesh>();
  readonly #puff = puffTexture();
  readonly #dust = new StreamedMesh(
    new MeshBasicMaterial({ map: this.#puff, vertexColors: true, transparent: true, depthWrite: false }),
  );

  constructor(origin: Vector3) {
    super();
    this.#origin = origin;
    const glass = { side: DoubleSide, transparent: true, depthWrite: false, roughness: 0.1 };
    const looks = {
      cloth: { side: DoubleSide },
      rope: {},
      debris: { transparent: true },
      glass,
      shard: glass,
      crack: { ...glass, roughness: 1 },
    } satisfies Record<EffectMaterial, object>;
    for (const name of Object.keys(looks) as EffectMaterial[]) {
      const material = new MeshStandardMaterial({ name, vertexColors: true, forceSinglePass: true, ...looks[name] });
      this.#meshes.set(name, new StreamedMesh(material));
    }
    // Dust hangs in front of whatever else is blended.
    this.#dust.renderOrder = 1;
    this.add(...this.#meshes.values(), this.#dust);
  }

  /** The eye's rotation is in this object's frame. */
  update(frame: EffectsFrame, eyeRotation: Quaternion): void {
    for (const [name, mesh] of this.#meshes)
      this.#fill(
        mesh,
        frame,
        frame.meshes.filter((run) => run.material === name),
      );
    this.#fillDust(frame.dust, eyeRotation);
  }

  override dispose(): void {
    for (const { geometry, material } of [...this.#meshes.values(), this.#dust]) {
      geometry.dispose();
      material.dispose();
    }
    this.#puff.dispose();
    this.clear();
  }

  #fill(mesh: StreamedMesh, { vertices, indices }: EffectsFrame, runs: EffectMesh[]): void {
    const sum = (count: (run: EffectMesh) => number): number => runs.reduce((total, run) => total + count(run), 0);
    const { position, normal, uv, color, index } = mesh.begin(
      sum((run) => run.vertexCount),
      sum((run) => run.indexCount),
    );
    const bytes = new Uint8Array(vertices.buffer, vertices.byteOffset, vertices.byteLength);
    let [vertex, corner] = [0, 0];
    for (const run of runs) {
      const shift = new Vector3(...run.origin).sub(this.#origin).toArray();
      for (let i = 0; i < run.indexCount; i++) index[corner++] = vertex + (indices[run.firstIndex + i] ?? 0);
      for (let i = 0; i < run.vertexCount; i++, vertex++) {
        const from = (run.firstVertex + i) * effectVertexWords;
        for (let axis = 0; axis < 3; axis++) {
          position[3 * vertex + axis] = (vertices[from + axis] ?? 0) + (shift[axis] ?? 0);
          normal[3 * vertex + axis] = vertices[from + 3 + axis] ?? 0;
        }
        uv[2 * vertex] = vertices[from + 6] ?? 0;
        uv[2 * vertex + 1] = vertices[from + 7] ?? 0;
        putColour(color, vertex, bytes, 4 * (from + 8));
      }
    }
  }

  #fillDust(puffs: DustPuff[], eyeRotation: Quaternion): void {
    const { position, uv, color, index } = this.#dust.begin(4 * puffs.length, 6 * puffs.length);
    const corners = (
      [
        [0, 0],
        [1, 0],
        [1, 1],
        [0, 1],
      ] as const
    ).map(([u, v]) => ({
      uv: [u, v],
      way: new Vector3(2 * u - 1, 2 * v - 1, 0).applyQuaternion(eyeRotation),
    }));
    const place = new Vector3();
    let vertex = 0;
    puffs.forEach((puff, i) => {
      index.set([vertex, vertex + 1, vertex + 2, vertex, vertex + 2, vertex + 3], 6 * i);
      for (const corner of corners) {
        place
          .fromArray(puff.position)
          .sub(this.#origin)
          .addScaledVector(corner.way, puff.radius)
          .toArray(position, 3 * vertex);
        uv.set(corner.uv, 2 * vertex);
        putColour(color, vertex++, puff.colour, 0);
      }
    });
  }
}
