// A mesh's vertex, as gpu_mesh.h binds it, and its instance, as mesh_pass.cpp lays them out.
#ifdef VERTEX
layout(location = 0) in vec3 vertex_position;
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec2 vertex_uv;
layout(location = 3) in vec4 vertex_srgb;
layout(location = 4) in vec4 vertex_colour;
layout(location = 5) in vec3 vertex_extra;  // Crease, scrape and its mesh's slot.

uniform samplerBuffer instances;
uniform isamplerBuffer first_instances;
uniform int first_round;

struct Instance {
    mat3x4 rows;  // A point is placed by `vec4(point, 1.0) * rows`.
    vec4 colour;
    vec4 shading;  // Roughness, metalness, grain and the least opacity that is drawn.
};

Instance own_instance() {
    int at = 5 * (texelFetch(first_instances, int(vertex_extra.z)).r + first_round + gl_InstanceID);
    return Instance(mat3x4(texelFetch(instances, at), texelFetch(instances, at + 1), texelFetch(instances, at + 2)),
                    texelFetch(instances, at + 3), texelFetch(instances, at + 4));
}
#else
uniform sampler2D colour_map;
#endif
