#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 colour;
out vec4 tint;

void main() {
    tint = colour;
    // Towards the eye, so that a line on a surface wins against it.
    gl_Position = view_projection * vec4(position * 0.996, 1.0);
}
#else
uniform float strength;
in vec4 tint;
out vec4 result;

void main() { result = vec4(tint.rgb, 1.0) * tint.a * strength; }
#endif
