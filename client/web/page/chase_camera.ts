import type { Body, View } from 'crumple-client';
import { Box3, MathUtils, type PerspectiveCamera, Quaternion, Vector3 } from 'three';

const up = new Vector3(0, 1, 0);
const steepest = 1.5;
/** The chase catches up with a turn by a factor of e in this time. */
const lagSeconds = 0.25;
const wallMargin = 0.3;
const mostIgnored = 6;

/** Above the body's origin, behind that point, and to its right. */
const stands = {
  vehicle: { lift: 1.4, distance: 7.5, aside: 0, pitch: -0.2 },
  character: { lift: 1.65, distance: 3, aside: 0.55, pitch: -0.1 },
  rider: { lift: 2, distance: 6.5, aside: 0, pitch: -0.15 },
};

function headingOf(body: Body): { yaw: number; level: number } {
  const front = new Vector3(0, 0, 1).applyQuaternion(new Quaternion(...body.rotation));
  return { yaw: Math.atan2(front.x, front.z), level: 1 - front.y ** 2 };
}

/** Stays behind a vehicle or a character, or else circles a point from above. */
export class ChaseCamera {
  /** What it looks at, and how far off it stands. */
  readonly focus = new Vector3();
  distance = 10;
  readonly #view: View;
  readonly #camera: PerspectiveCamera;
  #followed: number | undefined;
  #lastFollowed: number | undefined;
  #heading: number | undefined;
  #swing = 0;
  #tilt = 0;
  #zoom = 1;
  #overviewDistance: number | undefined;
  #measured: { body: number; size: number } | undefined;

  constructor(view: View, camera: PerspectiveCamera) {
    this.#view = view;
    this.#camera = camera;
  }

  get followed(): number | undefined {
    return this.#followed;
  }
  /** From +Z toward +X. */
  get yaw(): number {
    return (this.#heading ?? 0) + this.#swing;
  }

  /** With none, it takes in all that can move or break. */
  follow(entity: number | undefined): void {
    this.#lastFollowed = this.#followed ?? this.#lastFollowed;
    this.#followed = entity;
    this.#heading = this.#overviewDistance = this.#measured = undefined;
    [this.#swing, this.#tilt, this.#zoom] = [0, 0, 1];
  }

  /** After the last comes the overview. */
  followNext(): void {
    const actors = this.#view.entities().filter(({ kind }) => kind === 'vehicle' || kind === 'character');
    this.follow(
      actors
        .map(({ id }) => id)
        .sort((a, b) => a - b)
        .find((id) => id > (this.#followed ?? -1)),
    );
  }

  /** From the overview or another's entity, back to one's own. */
  toggleOverview(own: number | undefined): void {
    const home = own ?? this.#followed ?? this.#lastFollowed;
    this.follow(this.#followed === home ? undefined : home);
  }

  turn(right: number, upward: number): void {
    this.#swing -= right;
    this.#tilt = MathUtils.clamp(this.#tilt + upward, -steepest + 0.2, steepest);
  }

  zoomBy(factor: number): void {
    this.#zoom = MathUtils.clamp(this.#zoom * factor, this.#followed === undefined ? 0.02 : 0.3, 12);
  }

  /** Moves the overview, as it is seen, by shares of its distance. */
  pan(right: number, ahead: number): void {
    if (this.#followed === undefined)
      this.focus.add(new Vector3(-right, 0, ahead).applyAxisAngle(up, this.yaw).multiplyScalar(this.distance));
  }

  /** A player's own character turns with the camera, so the camera must not turn with it. */
  update(seconds: number, own: number | undefined): void {
    const body = this.#followed === undefined ? undefined : this.#view.mainBodyOf(this.#followed);
    if (this.#followed !== undefined && !body) this.follow(undefined);
    if (!body) {
      this.#overviewDistance ??= this.#survey();
      this.#heading = 0.45 + Math.PI;
      this.#place(this.#overviewDistance, -0.55);
      return;
    }
    const seating = this.#view.seatingOf(body.entity);
    const carrier = seating && this.#view.mainBodyOf(seating.vehicle);
    const isCharacter = this.#view.findEntity(body.entity)?.kind === 'character';
    const stand = carrier ? stands.rider : isCharacter ? stands.character : stands.vehicle;
    const { yaw, level } = headingOf(carrier ?? body);
    this.#heading ??= yaw;
    if (stand !== stands.character || body.entity !== own) {
      const lag = MathUtils.euclideanModulo(yaw - this.#heading + Math.PI, 2 * Math.PI) - Math.PI;
      this.#heading += lag * level * (1 - Math.exp(-seconds / lagSeconds));
    }
    const size = stand === stands.character ? 1 : this.#sizeOf((carrier ?? body).id);
    const head = new Vector3(...(carrier ?? body).position).addScaledVector(up, stand.lift * size);
    const ignore = [body.entity, ...(carrier ? [carrier.entity] : [])];
    this.focus.copy(
      this.#shortOfWalls(head, new Vector3(-stand.aside, 0, 0).applyAxisAngle(up, this.yaw).add(head), ignore),
    );
    this.#place(stand.distance * size, stand.pitch);
    this.#camera.position.copy(this.#shortOfWalls(this.focus, this.#camera.position, ignore));
  }

  /** Against a saloon car, by its length or its height. */
  #sizeOf(body: number): number {
    if (this.#measured?.body !== body) {
      const box = new Box3();
      for (const drawable of this.#view.drawables()) {
        const mesh = drawable.body === body ? this.#view.findMesh(drawable.mesh) : undefined;
        if (mesh) box.expandByPoint(new Vector3(...mesh.low)).expandByPoint(new Vector3(...mesh.high));
      }
      const { x, y, z } = box.getSize(new Vector3());
      this.#measured = { body, size: Math.max(Math.max(x, z) / 4.5, y / 1.5, 0.3) };
    }
    return this.#measured.size;
  }

  #place(distance: number, restingPitch: number): void {
    const pitch = MathUtils.clamp(restingPitch + this.#tilt, -steepest, steepest);
    this.distance = distance * this.#zoom;
    const forward = new Vector3().setFromSphericalCoords(1, Math.PI / 2 - pitch, this.yaw);
    this.#camera.position.copy(this.focus).addScaledVector(forward, -this.distance);
    this.#camera.lookAt(this.focus);
    // Depth is too coarse at a distance unless the near plane moves out with it.
    this.#camera.near = Math.max(this.#followed === undefined ? this.distance / 100 : 0, 0.2);
  }

  /** As far as is clear of what stands still. Rubble and passers-by would make the picture jump. */
  #shortOfWalls(from: Vector3, to: Vector3, own: number[]): Vector3 {
    const reach = from.distanceTo(to);
    const way = to.clone().sub(from).normalize();
    const end = to.clone().addScaledVector(way, wallMargin).toArray();
    for (const ignore = [...own]; reach > 0 && ignore.length < mostIgnored;) {
      const hit = this.#view.castRay(from.toArray(), end, { ignore });
      if (!hit) break;
      if (this.#view.findBody(hit.body)?.isStatic)
        return way.multiplyScalar(Math.max(hit.distance - wallMargin, 0)).add(from);
      ignore.push(hit.entity);
    }
    return to;
  }

  /** Ground may reach far beyond what happens on it, so only what can move or break counts. Returns the distance. */
  #survey(): number {
    const box = new Box3();
    for (const body of this.#view.bodies()) {
      const counts = body.part === '' && (!body.isStatic || this.#view.findEntity(body.entity)?.kind === 'breakable');
      if (counts) box.expandByPoint(new Vector3(...body.position));
    }
    box.getCenter(this.focus);
    return 12 + 0.7 * box.getSize(new Vector3()).length();
  }
}
