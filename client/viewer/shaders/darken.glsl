// Smooths the occlusion without crossing edges. The picture is multiplied by the result.
#ifdef FRAGMENT
uniform sampler2D depth_map;
uniform sampler2D colour_map;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float own = distance_at(texelFetch(depth_map, pixel, 0).r);
    vec2 sum = vec2(0.0);
    for (int i = 0; i < 16; ++i) {
        ivec2 other = clamp(pixel + ivec2(i & 3, i >> 2) - 2, ivec2(0), ivec2(viewport.xy) - 1);
        float weight = step(abs(distance_at(texelFetch(depth_map, other, 0).r) - own), 0.04 * own);
        sum += weight * vec2(texelFetch(colour_map, other, 0).r, 1.0);
    }
    result = vec4(vec3(sum.x / sum.y), 1.0);
}
#endif
