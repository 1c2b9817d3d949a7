// What a mesh's damage does to its paint, finer than its vertices.
#ifdef FRAGMENT
// Noise in three dimensions, so that it runs on across facets. Scratches are long along the body's Z.
vec4 streaks(vec3 at, float across, float along) {
    return textureLod(noise_map, vec2((at.x + at.y * 0.8) * across, at.z * along + at.x * across * 0.23) / 32.0, 0.0);
}

void weather(vec2 damage, vec3 at, inout vec3 colour, inout vec3 facing, inout float roughness, inout float metalness) {
    float crease = damage.x, scrape = damage.y;
    // Wrinkles, which the absolute value gives sharp ridges.
    vec3 wrinkle = abs(streaks(at, 9.0, 23.0).rgb - 0.5) * 4.0 - 0.7;
    facing = normalize(facing + wrinkle * 0.16 * crease);

    float wear = streaks(at, 11.0, 9.0).a * 0.4 + streaks(at, 95.0, 14.0).r * 0.35 + streaks(at, 60.0, 70.0).g * 0.25;
    float exposed = scrape * 0.46 + 0.08 - wear;
    float primer = smoothstep(-0.05, -0.03, exposed) * min(scrape * 8.0, 1.0), bare = smoothstep(0.0, 0.02, exposed);
    // Black plastic and rubber only scuff.
    float painted = mix(0.12, 1.0, smoothstep(0.05, 0.12, max(colour.r, max(colour.g, colour.b))));
    colour = mix(colour * (1.0 - 0.3 * crease), vec3(0.07, 0.065, 0.06), primer * 0.7 * painted);
    colour = mix(colour, vec3(0.27, 0.27, 0.28), bare * painted);
    roughness = mix(max(roughness, 0.45 * crease), 0.45, bare * painted);
    metalness = mix(metalness, 0.6, bare * painted);
}
#endif
