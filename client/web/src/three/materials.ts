import {
  ClampToEdgeWrapping,
  DoubleSide,
  FrontSide,
  type Material as ThreeMaterial,
  MeshStandardMaterial,
  MirroredRepeatWrapping,
  RepeatWrapping,
  TextureSource,
  SRGBColorSpace,
  Texture,
} from 'three';

import type { Material, View } from '../index.js';
import { addSurfaceDetail, patternOf } from './surface_shader.js';

const wrappings = { repeat: RepeatWrapping, clamp: ClampToEdgeWrapping, mirror: MirroredRepeatWrapping };

/** Gives a game's own material in place of the standard one, or nothing to keep that. */
export type MaterialHook = (source: Material, standard: MeshStandardMaterial) => ThreeMaterial | undefined;

/** A view's materials and images, made when they are first drawn. */
export class Materials {
  readonly #view: View;
  readonly #hook: MaterialHook | undefined;
  readonly #made = new Map<number, { standard: MeshStandardMaterial; used: ThreeMaterial }>();
  readonly #images = new Map<number, TextureSource<ImageBitmap | null>>();

  constructor(view: View, hook: MaterialHook | undefined) {
    this.#view = view;
    this.#hook = hook;
  }

  get(id: number): ThreeMaterial {
    let made = this.#made.get(id);
    if (!made) {
      const source = this.#view.findMaterial(id);
      if (!source) throw new Error(`the view has no material ${String(id)}`);
      const standard = this.#standard(source);
      made = { standard, used: this.#hook?.(source, standard) ?? standard };
      this.#made.set(id, made);
    }
    return made.used;
  }

  /** A game's own is left for it to dispose of. */
  remove(id: number): void {
    const standard = this.#made.get(id)?.standard;
    standard?.map?.dispose();
    standard?.dispose();
    this.#made.delete(id);
  }

  removeImage(id: number): void {
    this.#images.get(id)?.data?.close();
    this.#images.delete(id);
  }

  dispose(): void {
    for (const id of this.#made.keys()) this.remove(id);
    for (const id of this.#images.keys()) this.removeImage(id);
  }

  #standard(source: Material): MeshStandardMaterial {
    const [red, green, blue, opacity] = source.colour;
    const material = new MeshStandardMaterial({
      name: source.name,
      opacity,
      roughness: source.roughness,
      transparent: source.transparent,
      depthWrite: !source.transparent,
      alphaTest: source.alphaCutoff,
      side: source.doubleSided ? DoubleSide : FrontSide,
      forceSinglePass: true,
      vertexColors: true,
    });
    material.color.setRGB(red, green, blue);
    if (source.image === 0) {
      addSurfaceDetail(material, source.interior ? 'stone' : patternOf(source.name));
      return material;
    }
    addSurfaceDetail(material, undefined);
    material.map = Object.assign(new Texture(), {
      source: this.#image(source.image),
      colorSpace: SRGBColorSpace,
      flipY: false,
      anisotropy: 4,
      wrapS: wrappings[source.wrapU],
      wrapT: wrappings[source.wrapV],
    });
    if (material.map.source.data) material.map.needsUpdate = true;
    return material;
  }

  /** It is decoded in the background. One that the browser cannot read leaves its materials plain. */
  #image(id: number): TextureSource<ImageBitmap | null> {
    const known = this.#images.get(id);
    if (known) return known;
    const source = new TextureSource<ImageBitmap | null>(null);
    this.#images.set(id, source);
    const file = this.#view.findImage(id);
    const users = (): MeshStandardMaterial[] =>
      Array.from(this.#made.values(), ({ standard }) => standard).filter(({ map }) => map?.source === source);
    createImageBitmap(new Blob(file ? [file.bytes] : []), {
      premultiplyAlpha: 'none',
      colorSpaceConversion: 'none',
    }).then(
      (bitmap) => {
        source.data = bitmap;
        if (!this.#images.has(id)) bitmap.close();
        for (const { map } of users()) if (map) map.needsUpdate = true;
      },
      () => {
        for (const material of users()) {
          console.warn(
            `Crumple: the texture of "${material.name}" (${file?.mediaType ?? 'missing'}) cannot be decoded`,
          );
          material.map = null;
          material.needsUpdate = true;
        }
      },
    );
    return source;
  }
}
