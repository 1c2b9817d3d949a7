// The attributes of a mesh's vertex and of its instance, as mesh_pass.cpp binds them.
#ifdef VERTEX
layout(location = 0) in vec3 vertex_position;
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec2 vertex_uv;
layout(location = 3) in vec4 vertex_srgb;
layout(location = 10) in vec4 vertex_colour;
layout(location = 11) in vec2 vertex_damage;  // Crease and scrape.
layout(location = 4) in mat4 instance_transform;
layout(location = 8) in vec4 instance_colour;
layout(location = 9) in vec4 instance_shading;  // Roughness, metalness, grain and the least opacity that is drawn.
#else
uniform sampler2D colour_map;
#endif
