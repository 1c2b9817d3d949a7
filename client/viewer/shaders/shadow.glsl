#ifdef FRAGMENT
uniform sampler2DArrayShadow shadow_map;

// From 0 in shadow to 1 in full sun.
float sunlit(vec3 place, vec3 normal) {
    int count = int(dot(sign(cascade_texels), vec4(1.0)));
    for (int i = 0; i < count; ++i) {
        vec3 at = (cascade_matrices[i] * vec4(place + normal * cascade_texels[i] * 2.0, 1.0)).xyz;
        float edge = max(abs(at.x), abs(at.y));
        if (edge > 0.98 || at.z > 1.0) continue;
        at = at * 0.5 + 0.5;
        float texel = 1.0 / float(textureSize(shadow_map, 0).x), lit = 0.0;
        for (int tap = 0; tap < 4; ++tap) {
            vec2 offset = (vec2(tap & 1, tap >> 1) - 0.5) * 1.4 * texel;
            lit += 0.25 * texture(shadow_map, vec4(at.xy + offset, float(i), at.z));
        }
        return i == count - 1 ? mix(lit, 1.0, smoothstep(0.8, 0.98, edge)) : lit;
    }
    return 1.0;
}
#endif
