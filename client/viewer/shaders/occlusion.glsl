// How much of the sky each pixel's neighbours hide. The samples turn in a 4 by 4 pattern, which `darken` averages.
#ifdef FRAGMENT
uniform sampler2D depth_map;

vec3 place_of(ivec2 pixel) {
    pixel = clamp(pixel, ivec2(0), ivec2(viewport.xy) - 1);
    return place_at((vec2(pixel) + 0.5) / viewport.xy, texelFetch(depth_map, pixel, 0).r);
}

// The step to the nearer neighbour, which is the likelier to be on the same surface.
vec3 slope(ivec2 pixel, vec3 place, ivec2 along) {
    vec3 ahead = place_of(pixel + along) - place, behind = place - place_of(pixel - along);
    float ahead_size = dot(ahead, ahead), behind_size = dot(behind, behind);
    return behind_size == 0.0 || (ahead_size < behind_size && ahead_size > 0.0) ? ahead : behind;
}

void main() {
    const int kSamples = 10;
    const float kReach = 0.8;
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 place = place_of(pixel);
    float range = length(place);
    result = vec4(1.0);
    if (range > 120.0) return;
    vec3 normal = normalize(cross(slope(pixel, place, ivec2(1, 0)), slope(pixel, place, ivec2(0, 1))));
    float phase = float((((pixel.x & 3) * 4 + (pixel.y & 3)) * 7) & 15) / 16.0;
    float reach_in_pixels = min(kReach * viewport.z / range, viewport.y * 0.12);
    float hidden = 0.0;
    for (int i = 0; i < kSamples; ++i) {
        float angle = phase * 6.2832 + float(i) * 2.4;
        vec2 offset = vec2(cos(angle), sin(angle)) * (1.5 + reach_in_pixels * (float(i) + phase) / float(kSamples));
        vec3 to_other = place_of(pixel + ivec2(offset)) - place;
        float gap = length(to_other) + 1e-4;
        float nearness = 1.0 - smoothstep(kReach, 2.0 * kReach, gap);
        hidden += max((dot(normal, to_other) - 0.001 * range) / gap - 0.1, 0.0) * nearness;
    }
    result = vec4(clamp(1.0 - 1.5 * hidden / float(kSamples), 0.4, 1.0));
}
#endif
