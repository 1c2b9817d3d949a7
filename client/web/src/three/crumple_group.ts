import {
  type Camera,
  Group,
  type Intersection,
  MathUtils,
  Matrix4,
  type Object3D,
  type Object3DEventMap,
  PerspectiveCamera,
  Quaternion,
  Vector3,
} from 'three';

import { type Drawable, Effects, type Hit, type Vector, type View } from '../index.js';
import { EffectMeshes } from './effect_meshes.js';
import { Instances } from './instances.js';
import type { MaterialHook } from './materials.js';

export interface CrumpleGroupOptions {
  /** The place in the world that the group's origin stands for. Floats are coarse far from it. */
  origin?: Vector;
  material?: MaterialHook;
}

interface CrumpleEventMap extends Object3DEventMap {
  hit: { hit: Hit };
}

/** The angle between opposite corners of the picture. */
function diagonalFieldOfView(camera: Camera): number {
  if (!(camera instanceof PerspectiveCamera)) return 2 * Math.PI;
  return 2 * Math.atan(Math.tan(MathUtils.degToRad(camera.getEffectiveFOV()) / 2) * Math.hypot(1, camera.aspect));
}

/** All that a client or a playback shows, as one object for a three.js scene. It brings no lights. */
export class CrumpleGroup extends Group<CrumpleEventMap> {
  readonly effects: Effects;
  readonly #view: View;
  readonly #origin: Vector3;
  readonly #instances: Instances;
  readonly #effectMeshes: EffectMeshes;

  constructor(view: View, options: CrumpleGroupOptions = {}) {
    super();
    this.#view = view;
    this.#origin = new Vector3(...(options.origin ?? [0, 0, 0]));
    this.effects = new Effects(view);
    this.#instances = new Instances(view, this.#origin, options.material);
    this.#effectMeshes = new EffectMeshes(this.#origin);
    this.add(this.#instances, this.#effectMeshes);
  }

  /** Once after each update of the view's owner. It sends a `hit` event for each of that update's hits. */
  update(camera: Camera): void {
    const [eye, rotation] = [new Vector3(), new Quaternion()];
    this.updateWorldMatrix(true, false);
    camera.updateWorldMatrix(true, false);
    new Matrix4().copy(this.matrixWorld).invert().multiply(camera.matrixWorld).decompose(eye, rotation, new Vector3());
    this.effects.setViewpoint({
      position: eye.add(this.#origin).toArray(),
      forward: new Vector3(0, 0, -1).applyQuaternion(rotation).toArray(),
      fieldOfView: diagonalFieldOfView(camera),
    });

    this.#instances.update();
    const frame = this.effects.latest();
    this.#effectMeshes.update(frame, rotation);
    this.#instances.hidePanes(frame.crackedPanes);
    for (const hit of this.#view.hits()) this.dispatchEvent({ type: 'hit', hit });
  }

  /** Puts a child of this group where an entity is, as for a camera that follows it. Returns whether there is one. */
  moveTo(object: Object3D, entity: number | undefined): boolean {
    const body = entity === undefined ? undefined : this.#view.mainBodyOf(entity);
    if (!body) return false;
    object.quaternion.fromArray(body.rotation);
    const pivot = new Vector3(...body.pivot).applyQuaternion(object.quaternion);
    object.position.fromArray(body.position).sub(pivot).sub(this.#origin);
    return true;
  }

  /** What a Raycaster has met. */
  drawableOf(intersection: Intersection): Drawable | undefined {
    return this.#instances.drawableAt(intersection.object, intersection.batchId);
  }

  /** Frees its buffers, and takes it out of the scene. */
  override dispose(): void {
    this.#instances.dispose();
    this.#effectMeshes.dispose();
    this.effects.close();
    this.removeFromParent();
  }
}
