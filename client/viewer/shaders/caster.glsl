// Depth as the sun sees it.
#ifdef VERTEX
uniform int cascade;
out vec2 uv;
flat out float cutoff;

void main() {
    Instance instance = own_instance();
    uv = vertex_uv;
    cutoff = instance.shading.w / max(instance.colour.a * vertex_colour.a, 1e-4);
    gl_Position = cascade_matrices[cascade] * vec4(vec4(vertex_position, 1.0) * instance.rows, 1.0);
}
#else
in vec2 uv;
flat in float cutoff;

void main() {
    if (cutoff > 0.0 && textureLod(colour_map, uv, 0.0).a < cutoff) discard;
}
#endif
