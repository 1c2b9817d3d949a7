import type { View } from 'crumple-client';
import { CrumpleGroup } from 'crumple-client/three';
import {
  Color,
  DataTexture,
  DirectionalLight,
  EquirectangularReflectionMapping,
  FogExp2,
  HemisphereLight,
  LinearFilter,
  NeutralToneMapping,
  PerspectiveCamera,
  Scene,
  SRGBColorSpace,
  Vector3,
  WebGLRenderer,
} from 'three';

import { element } from './dom.js';

const horizon = new Color(0xc9dbee);
const zenith = new Color(0x4f86d6);
const sunDirection = new Vector3(0.45, 0.72, 0.35).normalize();
const shadowTexels = 2048;
const verticalDegrees = 55;
/** A longer queue of pictures would stall the page, and its connection with it. */
const mostUnfinished = 2;

function sky(): DataTexture {
  const [width, height] = [64, 64];
  const texels = new Uint8Array(4 * width * height);
  for (let i = 0; i < width * height; i++) {
    const elevation = Math.max((2 * Math.floor(i / width)) / height - 1, 0);
    const hex = zenith
      .clone()
      .lerp(horizon, (1 - elevation) ** 5)
      .getHex();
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

/** As the link says, or else unless the browser draws in software. */
function wantsHighQuality(): boolean {
  const asked = new URLSearchParams(location.search).get('quality');
  if (asked !== null) return asked === 'high';
  const probe = document.createElement('canvas').getContext('webgl2', { failIfMajorPerformanceCaveat: true });
  const names = probe?.getExtension('WEBGL_debug_renderer_info');
  const isSoftware =
    !probe || (!!names && /SwiftShader|llvmpipe/.test(String(probe.getParameter(names.UNMASKED_RENDERER_WEBGL))));
  probe?.getExtension('WEBGL_lose_context')?.loseContext();
  return !isSoftware;
}

/** The canvas, with a sky and a sun. */
export class Stage {
  readonly canvas = element('picture', HTMLCanvasElement);
  readonly camera = new PerspectiveCamera(verticalDegrees, 1, 0.2, 4000);
  readonly #renderer: WebGLRenderer;
  readonly #scene = new Scene();
  readonly #sun = new DirectionalLight(0xfff1dc, 2.8);
  #group: CrumpleGroup | undefined;
  readonly #context: WebGL2RenderingContext;
  readonly #resolution: number;
  /** One for each picture that the GPU may not have finished. */
  #fences: (WebGLSync | null)[] = [];

  constructor() {
    const isHigh = wantsHighQuality();
    const context = this.canvas.getContext('webgl2', { antialias: isHigh });
    if (!context) throw new Error('this browser has no WebGL 2, or has it turned off');
    this.#context = context;
    this.#resolution = isHigh ? Math.min(devicePixelRatio, 2) : 0.6;
    this.#renderer = new WebGLRenderer({ canvas: this.canvas, context });
    this.#renderer.toneMapping = NeutralToneMapping;
    this.#renderer.shadowMap.enabled = isHigh;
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
  draw(focus: Vector3, radius: number): void {
    const gl = this.#context;
    this.#fences = this.#fences.filter((fence) => {
      const isUnfinished = fence !== null && gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.UNSIGNALED;
      if (!isUnfinished) gl.deleteSync(fence);
      return isUnfinished;
    });
    if (document.hidden || this.#fences.length >= mostUnfinished) return;
    this.#fit();
    this.#aimSun(focus, radius);
    this.#group?.update(this.camera);
    this.#renderer.render(this.#scene, this.camera);
    this.#fences.push(gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0));
    gl.flush();
  }

  #fit(): void {
    const scale = this.#resolution;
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
    target.position
      .copy(focus)
      .applyQuaternion(turn.clone().invert())
      .divideScalar(texel)
      .round()
      .multiplyScalar(texel)
      .applyQuaternion(turn);
    position.copy(target.position).addScaledVector(sunDirection, 3 * radius);
    Object.assign(shadow.camera, { left: -radius, right: radius, top: radius, bottom: -radius, far: 6 * radius });
    shadow.camera.updateProjectionMatrix();
    shadow.normalBias = 1.5 * texel;
  }
}
