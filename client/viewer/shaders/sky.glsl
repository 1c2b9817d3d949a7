#ifdef FRAGMENT
vec3 with_clouds(vec3 sky, vec3 direction) {
    vec2 at = direction.xz / (max(direction.y, 0.0) + 0.14) * 1.1 + vec2(sun_and_time.w * 0.01, 3.0);
    float density = noise(at).r * 0.55 + noise(at * 2.3).g * 0.27 + noise(at * 5.3).b * 0.12 + noise(at * 13.0).a * 0.06;
    float cover = smoothstep(0.52, 0.68, density) * smoothstep(0.01, 0.16, direction.y);
    return mix(sky, mix(vec3(1.7, 1.62, 1.52), vec3(0.72, 0.76, 0.86), smoothstep(0.58, 0.85, density)), cover * 0.9);
}

// Far ridges and a plain, so that a small level does not float in nothing.
vec3 with_land(vec3 sky, vec3 direction) {
    vec2 bearing = normalize(direction.xz + 1e-6);
    float pixel = fwidth(direction.y);
    for (int ridge = 0; ridge < 2; ++ridge) {
        vec2 at = bearing * 3.0 + float(ridge) * 11.0;
        float height = (noise(at).r + noise(at * 3.1).g * 0.3 + noise(at * 9.7).b * 0.08) * (0.05 - 0.026 * float(ridge));
        vec3 colour = mix(kHorizon * vec3(0.62, 0.68, 0.76), kLand, 0.12 + 0.3 * float(ridge));
        sky = mix(colour, sky, smoothstep(-pixel, pixel, direction.y - height));
    }
    return mix(sky, kLand, smoothstep(0.0, 0.1, -direction.y) * 0.85);
}

void main() {
    vec3 direction = normalize(place_at(screen, 0.5));
    vec3 sky = clear_sky(direction) + kSunlight * 8.0 * smoothstep(0.9996, 0.9998, dot(direction, sun_and_time.xyz));
    result = vec4(to_display(with_land(with_clouds(sky, direction), direction)), 1.0);
}
#endif
