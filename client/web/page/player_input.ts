import type { Input, View } from 'crumple-client';
import { type Camera, MathUtils, Vector3 } from 'three';

import type { Action, Reading } from './devices.js';

const steerPerSecond = 5;
/** Slower than this, the other pedal reverses and no longer brakes. */
const creepSpeed = 1;
const eyeHeight = 1.6;
const sightMetres = 200;

/** Turns what the devices say into a seat's input. */
export class PlayerInput {
  #keySteer = 0;

  /** `yaw` is the camera's, and `speed` the vehicle's. */
  from(reading: Reading, yaw: number, speed: number, seconds: number): Input {
    const { held, keys, gamepadStick, touchStick } = reading;
    const share = (action: Action): number => Number(held.has(action));
    this.#keySteer += MathUtils.clamp(keys.x - this.#keySteer, -steerPerSecond * seconds, steerPerSecond * seconds);
    const pedal = keys.y + reading.triggers + touchStick.y;
    const brakes = pedal * speed < 0 && Math.abs(speed) > creepSpeed;
    const way = keys.clone().add(gamepadStick).add(touchStick).clampLength(0, 1);
    const [sine, cosine] = [Math.sin(yaw), Math.cos(yaw)];
    return {
      throttle: brakes ? 0 : pedal,
      brake: brakes ? Math.abs(pedal) : 0,
      steer: this.#keySteer + gamepadStick.x + touchStick.x,
      handbrake: held.has('jump'),
      boost: held.has('boost'),
      pitch: share('noseUp') - share('noseDown') - gamepadStick.y,
      roll: share('rollRight') - share('rollLeft'),
      buttons: share('button0') + 2 * share('button1') + 4 * share('button2') + 8 * share('button3'),
      // Ahead is (sin, cos) in X and Z, and the right is a quarter turn clockwise of it from above.
      walk: [way.y * sine - way.x * cosine, way.y * cosine + way.x * sine],
      jump: held.has('jump'),
      mantle: held.has('jump'),
      sprint: held.has('boost'),
      use: held.has('use'),
      posture: held.has('prone') ? 'prone' : held.has('crouch') ? 'crouch' : 'stand',
      grab: held.has('grab'),
      toss: held.has('toss'),
      nextPlace: held.has('nextPlace'),
    };
  }
}

/** The yaw and pitch from a character's eyes to what lies under the crosshair. */
export function aimOf(view: View, character: number, camera: Camera, focus: Vector3): [number, number] {
  const forward = camera.getWorldDirection(new Vector3());
  const vehicle = view.seatingOf(character)?.vehicle;
  const ignore = vehicle === undefined ? [character] : [character, vehicle];
  const far = focus.clone().addScaledVector(forward, sightMetres);
  // The ray starts beyond the character, so that nothing beside its shoulder turns it round.
  const hit = view.castRay(focus.clone().addScaledVector(forward, 2).toArray(), far.toArray(), { ignore });
  const [x, y, z] = view.mainBodyOf(character)?.position ?? focus.toArray();
  const way = (hit ? new Vector3(...hit.point) : far).sub({ x, y: y + eyeHeight, z });
  return [Math.atan2(way.x, way.z), Math.atan2(way.y, Math.hypot(way.x, way.z))];
}
