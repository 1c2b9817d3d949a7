// Puffs that face the eye, and thin out where they meet a surface.
#ifdef VERTEX
layout(location = 0) in vec4 centre_and_radius;
layout(location = 1) in vec4 colour;
layout(location = 2) in vec2 pattern;
out vec2 corner, at;
out vec3 place;
flat out vec4 tint;
flat out float radius;

void main() {
    corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    at = corner * 1.3 + pattern;
    radius = centre_and_radius.w;
    tint = colour;
    place = centre_and_radius.xyz + (right_and_near.xyz * corner.x + up_and_far.xyz * corner.y) * radius;
    gl_Position = view_projection * vec4(place, 1.0);
}
#else
uniform sampler2D depth_map;
in vec2 corner, at;
in vec3 place;
flat in vec4 tint;
flat in float radius;
out vec4 result;

void main() {
    float billow = noise(at).r * 0.6 + noise(at * 2.7).g * 0.28 + noise(at * 6.1).b * 0.12;
    float own = distance_at(gl_FragCoord.z);
    float clearance = distance_at(texelFetch(depth_map, ivec2(gl_FragCoord.xy), 0).r) - own;
    // The billows take away most of a puff, so what is left is denser.
    float thickness = 1.0 - pow(1.0 - tint.a, 3.0);
    float opacity = thickness * (1.0 - smoothstep(0.2, 1.0, length(corner))) * smoothstep(0.1, 0.7, billow) *
                    smoothstep(0.0, radius * 0.7, clearance) * smoothstep(0.3, 2.0, own);
    vec3 bulge = normalize(right_and_near.xyz * corner.x + up_and_far.xyz * corner.y - normalize(place) * 0.7);
    float sun = (0.5 + 0.3 * dot(bulge, sun_and_time.xyz)) * (0.6 + 0.7 * billow);
    vec3 light = tint.rgb * (kSunlight * sun + ambient_light(bulge));
    result = vec4(to_display(through_haze(light, place)) * opacity, opacity);
}
#endif
