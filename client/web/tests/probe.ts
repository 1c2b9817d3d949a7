// Runs in the browser, for package.test.ts.
import { Client, Playback, type Vector, verifyLog, type View } from 'crumple-client';
import { CrumpleGroup } from 'crumple-client/three';
import {
  BatchedMesh,
  Matrix4,
  Mesh,
  MeshStandardMaterial,
  PerspectiveCamera,
  Quaternion,
  Raycaster,
  Vector3,
} from 'three';

const camera = new PerspectiveCamera(120);
camera.position.set(0, 25, 0);
camera.lookAt(0, 0, 0);
const origin: Vector = [100, 0, -50];

/** Each instance as its count of indices and the place of its first and last corners, summed. */
class Digest {
  instances = 0;
  indices = 0;
  readonly corners = new Vector3();

  add(indices: number, corners: Vector3[], matrix: Matrix4) {
    this.instances++;
    this.indices += indices;
    for (const corner of corners) this.corners.add(corner.applyMatrix4(matrix));
  }
}

function compare(view: View, group: CrumpleGroup): string[] {
  const [wanted, held] = [new Digest(), new Digest()];
  for (const { mesh: id, position, rotation } of view.drawables()) {
    const { vertices, indices } = view.findMesh(id)!;
    const matrix = new Matrix4().compose(
      new Vector3(...position).sub(new Vector3(...origin)),
      new Quaternion(...rotation),
      new Vector3(1, 1, 1),
    );
    wanted.add(
      indices.length,
      [indices[0]!, indices.at(-1)!].map((index) => new Vector3().fromArray(vertices, 12 * index)),
      matrix,
    );
  }
  group.traverse((batch) => {
    if (!(batch instanceof BatchedMesh)) return;
    const corner = (at: number) =>
      new Vector3().fromBufferAttribute(batch.geometry.getAttribute('position'), batch.geometry.index!.getX(at));
    for (let slot = 0, left = batch.instanceCount; left > 0; slot++) {
      let geometry: number;
      try {
        geometry = batch.getGeometryIdAt(slot);
      } catch {
        continue; // The slot is free.
      }
      const { start, count } = batch.getGeometryRangeAt(geometry);
      held.add(count, [corner(start), corner(start + count - 1)], batch.getMatrixAt(slot, new Matrix4()));
      left--;
    }
  });
  const isSame =
    wanted.instances === held.instances &&
    wanted.indices === held.indices &&
    wanted.corners.distanceTo(held.corners) < 0.01;
  return isSame && held.instances > 0 ? [] : [`at tick ${view.tick}: ${JSON.stringify({ wanted, held })}`];
}

export async function replay(base64: string) {
  const log = new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]);
  const playback = await Playback.open(log);
  const group = new CrumpleGroup(playback.view, { origin });
  group.position.set(...origin);
  const [faults, hits, effects] = [[] as string[], new Set<string>(), new Set<string>()];
  group.addEventListener('hit', ({ hit }) => hits.add(hit.kind));
  for (let frame = 0; playback.view.tick < playback.lastTick; frame++) {
    playback.update(1 / 20);
    group.update(camera);
    if (frame % 10 === 0) faults.push(...compare(playback.view, group));
    group.traverseVisible((mesh) => {
      if (mesh instanceof Mesh && mesh.material instanceof MeshStandardMaterial) effects.add(mesh.material.name);
    });
  }
  for (const tick of [0, 500, 17, 333, 600, 1]) {
    playback.seek(tick);
    group.update(camera);
    faults.push(...compare(playback.view, group));
  }
  group.dispose();
  playback.close();
  return { faults, hits: [...hits], effects: [...effects], verdict: (await verifyLog(log)).verdict };
}

/** Until the scene has an entity of this name, which it then looks for from above. */
export async function watchUntil(server: string, name: string) {
  const client = await Client.join(server, { spectate: true });
  const { view } = client;
  const group = new CrumpleGroup(view, { origin });
  const faults: string[] = [];
  while (client.status !== 'playing' || !view.findEntity(name)) {
    await new Promise(requestAnimationFrame);
    if (client.update() === 'ended') throw new Error(client.endReason);
    group.update(camera);
    if (client.status !== 'playing' || view.entities().length === 0) continue;
    faults.push(...compare(view, group));
    document.title = 'playing';
  }
  const { id } = view.findEntity(name)!;
  const [x, y, z] = view.mainBodyOf(id)!.position;
  const [above, below]: [Vector, Vector] = [
    [x, 9, z],
    [x, -1, z],
  ];
  const nameOf = (met: { entity: number } | undefined) => met && view.findEntity(met.entity)?.name;
  const raycaster = new Raycaster(new Vector3(...above).sub(new Vector3(...origin)), new Vector3(0, -1, 0));
  const queries = {
    ray: nameOf(view.castRay(above, below)),
    sweep: nameOf(view.sweepSphere(above, below, 0.3)),
    overlap: view.overlapSphere([x, y + 0.5, z], 0.3).map(nameOf),
    ignoring: nameOf(view.castRay(above, below, { ignore: [id] })),
    raycaster: nameOf(group.drawableOf(raycaster.intersectObject(group)[0]!)),
  };
  client.close();
  client.close();
  group.update(camera);
  let children = 0;
  group.traverse((object) => (children += Number(object instanceof BatchedMesh)));
  group.dispose();
  return { faults, queries, closed: { status: client.update(), entities: view.entities().length, children } };
}
