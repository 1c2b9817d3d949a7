// Dear ImGui's triangles.
#ifdef VERTEX
uniform vec2 size;
layout(location = 0) in vec2 position;
layout(location = 1) in vec2 vertex_uv;
layout(location = 2) in vec4 colour;
out vec2 uv;
out vec4 tint;

void main() {
    uv = vertex_uv;
    tint = colour;
    gl_Position = vec4((position / size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
#else
uniform sampler2D colour_map;
in vec2 uv;
in vec4 tint;
out vec4 result;

void main() { result = vec4(tint.rgb, 1.0) * tint.a * texture(colour_map, uv).a; }
#endif
