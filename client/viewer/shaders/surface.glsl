// Lit meshes. The result is premultiplied by its opacity.
#ifdef VERTEX
centroid out vec3 place, normal, mesh_place, mesh_normal;
centroid out vec2 uv, damage;
centroid out vec4 tint;
flat out vec4 shading;

void main() {
    Instance instance = own_instance();
    place = vec4(vertex_position, 1.0) * instance.rows;
    normal = vec4(vertex_normal, 0.0) * instance.rows;
    mesh_place = vertex_position;
    mesh_normal = vertex_normal;
    uv = vertex_uv;
    damage = vertex_extra.xy;
    tint = instance.colour * vertex_colour * vec4(from_srgb(vertex_srgb.rgb), vertex_srgb.a);
    shading = instance.shading;
    gl_Position = view_projection * vec4(place, 1.0);
}
#else
uniform bool blended;
// At an edge, the middle of a pixel can lie far outside a thin triangle.
centroid in vec3 place, normal, mesh_place, mesh_normal;
centroid in vec2 uv, damage;
centroid in vec4 tint;
flat in vec4 shading;
out vec4 result;

// GGX, with Kelemen's estimate of how much is hidden.
float highlight(vec3 facing, vec3 halfway, float roughness) {
    float width = max(roughness * roughness, 0.012);
    float aligned = max(dot(facing, halfway), 0.0);
    float spread = width / (aligned * aligned * (width * width - 1.0) + 1.0);
    float incidence = max(dot(sun_and_time.xyz, halfway), 0.2);
    // A rough surface shadows most of its own glare.
    return spread * spread * 0.25 / (incidence * incidence) * (1.0 - 0.9 * roughness);
}

vec3 surroundings(vec3 direction, float roughness) {
    float blur = 0.03 + roughness * 0.5;
    vec3 sharp = mix(vec3(0.12, 0.115, 0.1), clear_sky(direction) * 1.5, smoothstep(-blur, blur, direction.y));
    return mix(sharp, ambient_light(direction), roughness);
}

void main() {
    vec4 base = tint * texture(colour_map, uv);
    if (base.a < shading.w) discard;
    float roughness = shading.x, metalness = shading.y;
    int grain = int(shading.z);
    vec3 facing = normalize(normal + 1e-9) * (gl_FrontFacing ? 1.0 : -1.0);
    float sun = sunlit(place, facing);
    if (grain == kWater) {
        facing = rippled(facing, mesh_place.xz);
    } else if (grain != 0) {
        base.rgb = grained(base.rgb, grain, mesh_place, mesh_normal);
    }
    if (damage.x > 0.0 && !blended) weather(damage, mesh_place, base.rgb, facing, roughness, metalness);

    vec3 to_eye = normalize(-place);
    vec3 direct = kSunlight * sun * max(dot(facing, sun_and_time.xyz), 0.0);
    vec3 head_on = mix(vec3(0.04), base.rgb, metalness);
    float grazing = pow(1.0 - min(abs(dot(facing, to_eye)), 1.0), 5.0);
    vec3 reflectance = mix(head_on, max(vec3(pow(1.0 - roughness, 2.0)), head_on), grazing);
    vec3 reflected = reflectance * surroundings(reflect(-to_eye, facing), roughness) +
                     head_on * direct * highlight(facing, normalize(to_eye + sun_and_time.xyz), roughness);
    vec3 scattered = base.rgb * (1.0 - metalness) * (direct + ambient_light(facing));

    // What glass reflects does not fade with it, unless it is fading away altogether.
    float presence = blended ? min(base.a * 8.0, 1.0) : 1.0;
    float opacity = blended ? mix(base.a, 1.0, presence * min(reflectance.g + 0.3 * reflected.g, 1.0)) : 1.0;
    vec3 light = (scattered * (blended ? base.a : 1.0) + reflected * presence) / max(opacity, 1e-3);
    result = vec4(to_display(through_haze(light, place)) * opacity, opacity);
}
#endif
