import type { View } from 'crumple-client';

import { ChaseCamera } from './chase_camera.js';
import { Devices, type Reading } from './devices.js';
import { clockText, part, setRows } from './dom.js';
import { Stage } from './stage.js';

/** A longer frame, as after a stall, counts as this long. */
const longestFrameSeconds = 0.5;
/** A hidden page gets no frames, and one that draws slowly gets few. Its connection and input must go on. */
const longestWaitMs = 50;
const mostStandings = 12;

/** Resolves at the next frame or sooner, with the seconds since the last. */
export function frameClock(): () => Promise<number> {
  let last = performance.now();
  return async () => {
    await new Promise<void>((resolve) => {
      const done = (): void => {
        cancelAnimationFrame(frame);
        clearTimeout(timer);
        resolve();
      };
      const frame = requestAnimationFrame(done);
      const timer = setTimeout(done, longestWaitMs);
    });
    const seconds = (performance.now() - last) / 1000;
    last = performance.now();
    return Math.min(seconds, longestFrameSeconds);
  };
}

/** The time until the tick in `round/ends`, the keys under `score/`, and then `extra`. */
export function showStandings(view: View, extra: [string, string][]): void {
  const data = view.data();
  const ends = Number(data.get('round/ends'));
  const clock: [string, string][] =
    ends > 0 && Number.isFinite(ends) ? [['time', clockText(Math.ceil((ends - view.tick) / view.tickRate))]] : [];
  const scores = [...data]
    .filter(([key]) => key.startsWith('score/'))
    .map(([key, value]): [string, string] => [key.slice('score/'.length), value]);
  setRows(part('standings'), [...clock, ...scores.slice(0, mostStandings), ...extra.slice(0, mostStandings)]);
}

/** What a session and a replay share: the picture, the devices, and a camera that they move. */
export class Screen {
  readonly stage = new Stage();
  readonly devices = new Devices(this.stage.canvas);

  open(view: View): ChaseCamera {
    const camera = new ChaseCamera(view, this.stage.camera);
    this.stage.show(view);
    part('follow').onclick = () => {
      camera.followNext();
    };
    return camera;
  }

  close(): void {
    this.stage.show(undefined);
    for (const id of ['bar', 'side', 'touch', 'crosshair', 'banner', 'replay']) part(id).hidden = true;
    part('messages').replaceChildren();
  }

  /** `own` is the player's seat. */
  draw(camera: ChaseCamera, reading: Reading, seconds: number, own?: number): void {
    if (reading.pressed.has('followNext')) camera.followNext();
    if (reading.pressed.has('overview')) camera.toggleOverview(own);
    const way = reading.keys.clone().add(reading.gamepadStick).add(reading.touchStick).multiplyScalar(seconds);
    if (own === undefined) camera.pan(way.x, way.y);
    camera.turn(reading.look.x, reading.look.y);
    camera.zoomBy(reading.zoom);
    camera.update(seconds, own);
    part('bar').hidden = part('side').hidden = false;
    this.stage.draw(camera.focus, Math.max(camera.distance, 45));
  }
}
