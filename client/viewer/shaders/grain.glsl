// Detail for surfaces that have no texture. It is a function of the place in the mesh, so it runs on across pieces.
#ifdef FRAGMENT
const int kStone = 1, kBrick = 2, kWood = 3, kAsphalt = 4, kSoil = 5, kWater = 6;

float mottle(vec2 at) { return noise(at * 0.35).r * 0.3 + noise(at * 2.7).g * 0.3 + noise(at * 23.0).b * 0.4 - 0.5; }

vec3 brickwork(vec3 colour, vec2 at) {
    const vec2 kSize = vec2(0.3, 0.1);
    vec2 cell = at / kSize;
    vec2 blur = fwidth(cell) + 1e-4;
    cell.x += 0.5 * floor(cell.y);
    vec2 joint = 0.006 / kSize;
    vec2 inside = smoothstep(-blur, blur, 0.5 - abs(fract(cell) - 0.5) - joint);
    float far = smoothstep(0.2, 0.7, blur.y);
    float firing = mix(textureLod(noise_map, floor(cell) * vec2(0.137, 0.291), 0.0).a, 0.5, far);
    vec3 brick = colour * (0.6 + 0.8 * firing);
    return mix(vec3(0.36, 0.33, 0.29), brick, mix(inside.x * inside.y, 0.85, far)) * (1.0 + 0.6 * mottle(at));
}

vec3 grained(vec3 colour, int grain, vec3 place, vec3 normal) {
    vec3 facing = abs(normal);
    vec2 at = facing.y > max(facing.x, facing.z) ? place.xz : (facing.x > facing.z ? place.zy : place.xy);
    if (grain == kBrick) return brickwork(colour, at);
    if (grain == kWood) return colour * (0.6 + 0.5 * noise(at * vec2(1.2, 38.0)).r + 0.3 * noise(at * vec2(0.3, 7.0)).g);
    float shade = 1.0 + 0.7 * mottle(at);
    if (grain == kStone) return colour * shade * 0.8;
    float patches = noise(at * 0.09).a * 0.6 + noise(at * 0.47).g * 0.3 + noise(at * 3.1).r * 0.1;
    if (grain == kAsphalt) {
        colour = mix(colour, colour * vec3(1.9, 1.65, 1.3), smoothstep(0.45, 0.75, patches));
        return colour * shade * (0.75 + 0.5 * noise(at * 67.0).r);
    }
    return colour * shade * mix(vec3(0.55, 0.55, 0.6), vec3(1.2, 0.9, 0.9), patches);
}

vec3 rippled(vec3 normal, vec2 at) {
    float time = sun_and_time.w;
    vec2 tilt = noise(at * 0.9 + time * 0.5).rg + noise(at * 2.9 - time * 0.8).ba - 1.0;
    return normalize(normal + vec3(tilt.x, 0.0, tilt.y) * 0.14);
}
#endif
