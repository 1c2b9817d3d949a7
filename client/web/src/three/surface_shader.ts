// What a standard material lacks: a pattern for surfaces with no texture, and the scrapes on dented bodywork.
import type { MeshStandardMaterial } from 'three';

const patterns = {
  brick: ['brick'],
  wood: ['wood'],
  stone: ['default', 'concrete', 'stone'],
  ground: ['asphalt', 'tarmac', 'gravel', 'grass', 'dirt', 'mud', 'sand', 'snow'],
};
export type Pattern = keyof typeof patterns;

export function patternOf(surface: string): Pattern | undefined {
  return (Object.keys(patterns) as Pattern[]).find((pattern) => patterns[pattern].includes(surface));
}

const varyings = `
varying vec3 vMeshPlace, vMeshNormal;
varying vec2 vDamage;
`;

const functions = `
float cellNoise(vec2 cell) {
  uvec2 mixed = uvec2(ivec2(cell)) * uvec2(0x9e3779b1u, 0x85ebca77u);
  uint bits = mixed.x ^ mixed.y;
  return float(((bits ^ bits >> 15u) * 0xc2b2ae3du) >> 16u) / 65535.0;
}

// From 0 to 1. It fades to its mean where its bumps are under a pixel, which would sparkle.
float smoothNoise(vec2 at) {
  vec2 cell = floor(at), blend = smoothstep(0.0, 1.0, at - cell), width = fwidth(at);
  float value = mix(mix(cellNoise(cell), cellNoise(cell + vec2(1, 0)), blend.x),
                    mix(cellNoise(cell + vec2(0, 1)), cellNoise(cell + vec2(1, 1)), blend.x), blend.y);
  return mix(value, 0.5, smoothstep(0.3, 1.0, max(width.x, width.y)));
}

// The pattern goes by the place in the mesh, so it runs on across a wall's pieces.
vec2 onFace() {
  vec3 facing = abs(vMeshNormal);
  return facing.y > max(facing.x, facing.z) ? vMeshPlace.xz : facing.x > facing.z ? vMeshPlace.zy : vMeshPlace.xy;
}
`;

const patternCode: Record<Pattern, string> = {
  brick: `
    vec2 course = onFace() / vec2(0.3, 0.1), blur = fwidth(course) + 1e-4;
    course.x += 0.5 * floor(course.y);
    vec2 inside = smoothstep(-blur, blur, 0.5 - abs(fract(course) - 0.5) - vec2(0.02, 0.06));
    float far = smoothstep(0.2, 0.7, blur.y);
    vec3 brick = diffuseColor.rgb * (0.7 + 0.6 * mix(cellNoise(floor(course)), 0.5, far));
    diffuseColor.rgb = mix(vec3(0.36, 0.33, 0.29), brick, mix(inside.x * inside.y, 0.85, far));`,
  wood: 'diffuseColor.rgb *= 0.7 + 0.6 * smoothNoise(onFace() * vec2(1.2, 30.0));',
  stone: 'diffuseColor.rgb *= 0.65 + 0.2 * smoothNoise(onFace() * 1.7) + 0.15 * smoothNoise(onFace() * 19.0);',
  ground: `diffuseColor.rgb *= 0.55 + 0.4 * smoothNoise(onFace() * 0.13) + 0.25 * smoothNoise(onFace() * 1.9) +
                               0.25 * smoothNoise(onFace() * 21.0);`,
};

// Scratches are long along the body's Z. Black plastic and rubber only scuff.
const scrapeCode = `
  float wear = smoothNoise(vec2((vMeshPlace.x + vMeshPlace.y) * 45.0, vMeshPlace.z * 9.0));
  float painted = smoothstep(0.05, 0.12, max(diffuseColor.r, max(diffuseColor.g, diffuseColor.b)));
  diffuseColor.rgb = mix(diffuseColor.rgb * (1.0 - 0.3 * vDamage.x), vec3(0.22),
                         smoothstep(0.0, 0.1, 0.7 * vDamage.y - wear) * painted);`;

export function addSurfaceDetail(material: MeshStandardMaterial, pattern: Pattern | undefined): void {
  material.customProgramCacheKey = () => `crumple ${pattern ?? ''}`;
  material.onBeforeCompile = (shader) => {
    shader.vertexShader = `attribute vec2 damage;${varyings}${shader.vertexShader}`.replace(
      '#include <begin_vertex>',
      '$&\nvMeshPlace = position; vMeshNormal = normal; vDamage = damage;',
    );
    shader.fragmentShader = `${varyings}${functions}${shader.fragmentShader}`.replace(
      '#include <color_fragment>',
      `$&\n{${pattern ? patternCode[pattern] : scrapeCode}\n}`,
    );
  };
}
