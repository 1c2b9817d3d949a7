// Comes before every shader. A file holds both stages, and VERTEX or FRAGMENT is defined to choose one.
// Places are relative to the eye, in the world's axes, so that floats are precise wherever the camera is.

layout(std140) uniform Frame {
    mat4 view_projection;
    mat4 inverse_view_projection;
    mat4 cascade_matrices[4];
    vec4 cascade_texels;  // The width of a texel in each. It is 0 for one that is not there.
    vec4 sun_and_time;
    vec4 right_and_near;
    vec4 up_and_far;
    vec4 viewport;  // Width and height in pixels, then pixels for each metre at one metre's distance.
};

uniform sampler2D noise_map;

const vec3 kSunlight = vec3(1.0, 0.9, 0.74) * 2.5;
const vec3 kZenith = vec3(0.07, 0.22, 0.68);
const vec3 kHorizon = vec3(0.66, 0.80, 1.0);
const vec3 kLand = vec3(0.15, 0.17, 0.10);

// Four independent smooth noises, with about one bump for each unit.
vec4 noise(vec2 at) { return texture(noise_map, at / 32.0); }

vec3 clear_sky(vec3 direction) {
    vec3 colour = mix(kZenith, kHorizon, pow(1.0 - max(direction.y, 0.0), 5.0));
    return colour + kSunlight * 0.1 * pow(max(dot(direction, sun_and_time.xyz), 0.0), 12.0);
}

// The light that the sky and the ground shed on a surface.
vec3 ambient_light(vec3 normal) { return mix(vec3(0.30, 0.26, 0.21), vec3(0.40, 0.49, 0.62), normal.y * 0.5 + 0.5); }

// Haze thins by a factor of e in each 150 m of height, so a town is clearer from above than along its streets. The
// mean density on the way down from the eye is then (1 - exp(-drop)) / drop of that at the bottom.
vec3 through_haze(vec3 colour, vec3 place) {
    float drop = max(-place.y / 150.0, 0.01);
    return mix(kHorizon, colour, exp(-length(place) / 2200.0 * (1.0 - exp(-drop)) / drop));
}

vec3 from_srgb(vec3 colour) { return pow(colour, vec3(2.2)); }

// A filmic curve, then the display's gamma. Shaders apply it before samples are averaged, so bright edges stay smooth.
vec3 to_display(vec3 light) {
    light *= 0.7;
    vec3 mapped = light * (2.51 * light + 0.03) / (light * (2.43 * light + 0.59) + 0.14);
    return pow(clamp(mapped, 0.0, 1.0), vec3(1.0 / 2.2));
}

// How far ahead of the eye a depth buffer's value is.
float distance_at(float depth) {
    float near = right_and_near.w, far = up_and_far.w;
    return near * far / (far - depth * (far - near));
}

vec3 place_at(vec2 screen, float depth) {
    vec4 place = inverse_view_projection * vec4(vec3(screen, depth) * 2.0 - 1.0, 1.0);
    return place.xyz / place.w;
}
