// Runs in the browser, for benchmark.ts.
import { Client } from 'crumple-client';
import { CrumpleGroup } from 'crumple-client/three';
import { Object3D, PerspectiveCamera } from 'three';

/** Drives in curves, with prediction and effects, and draws nothing. Gives each frame's milliseconds. */
export async function timeFrames(server: string, seconds: number) {
  const client = await Client.join(server);
  const camera = new PerspectiveCamera(60, 16 / 9);
  camera.position.set(0, 3, -8);
  camera.lookAt(0, 1, 0);
  const seat = new Object3D().add(camera);
  const group = new CrumpleGroup(client.view).add(seat);
  const times = { client: [] as number[], adapter: [] as number[] };
  for (let end = Infinity; performance.now() < end; await new Promise(requestAnimationFrame)) {
    const start = performance.now();
    const status = client.update();
    const middle = performance.now();
    if (status === 'ended') throw new Error(client.endReason);
    const phase = times.client.length / 60;
    client.setInput({
      throttle: phase % 8 < 6 ? 1 : -1,
      steer: phase < 4 ? 0 : Math.sin(phase),
      walk: [Math.sin(phase), 1],
    });
    group.moveTo(seat, client.seat);
    group.update(camera);
    if (end !== Infinity) {
      times.client.push(middle - start);
      times.adapter.push(performance.now() - middle);
    } else if (status === 'playing') {
      end = performance.now() + 1000 * seconds;
      document.title = 'playing';
    }
  }
  const statistics = client.statistics()!;
  client.close();
  return { ...times, statistics };
}
