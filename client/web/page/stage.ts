import type { View } from 'crumple-client';
import { CrumpleGroup } from 'crumple-client/three';
import {
  Color, DataTexture, DirectionalLight, EquirectangularReflectionMapping, FogExp2, HemisphereLight, LinearFilter, NeutralToneMapping,
  PerspectiveCamera, Scene, SRGBColorSpace, Vector3, WebGLRenderer,
} from 'three';

import { element } from './dom.js';

const horizon = new Color(0xc9dbee);
const zenith = new Color(0x4f86d6);
const sunDirection = new Vector3(0.45, 0.72, 0.35).normalize();
const shadowTexels = 2048;
const verticalDegrees = 55;

function sky(): DataTexture {
  const [width, height] = [64, 64];
  const texels = new Uint8Array(4 * width * height);
  for (let i = 0; i < width * height; i++) {
    const elevation = Math.max((2 * Math.floor(i / width)) / height - 1, 0);
    const hex = zenith.clone().lerp(horizon, (1 - elevation) ** 5).getHex();
    texels.set([hex >> 16, (hex >> 8) & 255, hex & 255, 255], 4 * i);
  }
  return Object.assign(new DataTexture(texels, width, height), {
    mapping: EquirectangularReflectionMapping,
    colorSpace: SRGBColorSpace,
    magFilter: LinearFilter,
    minFilter: LinearFilter,
    needsUpdate: true,
  });
}

/** The canvas, with a sky and a sun. */
export class Stage {
  readonly canvas = element('picture', HTMLCanvasElement);
  readonly camera = new PerspectiveCamera(verticalDegrees, 1, 0.2, 4000);
  readonly #renderer: WebGLRenderer;
  readonly #scene = new Scene();
  readonly #sun = new DirectionalLight(0xfff1dc, 2.8);
  #group: CrumpleGroup | undefined;
  #resolution = 1;
  #slowSeconds = 0;

  constructor() {
    const context = this.canvas.getContext('webgl2', { antialias: true });
    if (!context) throw new Error('this browser has no WebGL 2, or has it turned off');
    this.#renderer = new WebGLRenderer({ canvas: this.canvas, context });
    this.#renderer.toneMapping = NeutralToneMapping;
    this.#renderer.shadowMap.enabled = true;
    this.#sun.castShadow = true;
    this.#sun.shadow.mapSize.setScalar(shadowTexels);
    this.#scene.background = sky();
    this.#scene.fog = new FogExp2(horizon, 0.0011);
    this.#scene.add(this.#sun, this.#sun.target, new HemisphereLight(0xcfe0ff, 0x8a7d6a, 1.5));
  }

  /** In place of the last. */
  show(view: View | undefined): void {
    this.#group?.dispose();
    this.#group = view && new CrumpleGroup(view);
    if (this.#group) this.#scene.add(this.#group);
  }

  /** Shadows are cast within `radius` of `focus`. */
  draw(focus: Vector3, radius: number, seconds: number): void {
    this.#fit(seconds);
    this.#aimSun(focus, radius);
    this.#group?.update(this.camera);
    this.#renderer.render(this.#scene, this.camera);
  }

  /** It draws fewer pixels while frames are slow, down to a quarter of them. */
  #fit(seconds: number): void {
    this.#slowSeconds = seconds > 1 / 24 ? this.#slowSeconds + Math.min(seconds, 0.25) : 0;
    if (this.#slowSeconds > 2) [this.#resolution, this.#slowSeconds] = [Math.max(this.#resolution - 0.25, 0.5), 0];
    const scale = Math.min(devicePixelRatio, 2) * this.#resolution;
    const width = Math.max(Math.round(this.canvas.clientWidth * scale), 1);
    const height = Math.max(Math.round(this.canvas.clientHeight * scale), 1);
    if (width !== this.canvas.width || height !== this.canvas.height) this.#renderer.setSize(width, height, false);
    this.camera.aspect = width / height;
    // A phone held upright would otherwise see little to either side.
    this.camera.zoom = Math.min(Math.sqrt(this.camera.aspect), 1);
    this.camera.updateProjectionMatrix();
  }

  #aimSun(focus: Vector3, wanted: number): void {
    // The map moves by whole texels and grows by steps, so that shadows' edges do not crawl.
    const radius = 1.5 ** Math.ceil(Math.log(wanted) / Math.log(1.5));
    const texel = (2 * radius) / shadowTexels;
    const { shadow, target, position } = this.#sun;
    const turn = shadow.camera.quaternion;
    target.position.copy(focus).applyQuaternion(turn.clone().invert()).divideScalar(texel).round().multiplyScalar(texel).applyQuaternion(turn);
    position.copy(target.position).addScaledVector(sunDirection, 3 * radius);
    Object.assign(shadow.camera, { left: -radius, right: radius, top: radius, bottom: -radius, far: 6 * radius });
    shadow.camera.updateProjectionMatrix();
    shadow.normalBias = 1.5 * texel;
  }
}
