// egui's triangles. Its colours and textures are sRGB with their opacity multiplied in, and are blended as they are.

varying vec2 v_uv;
varying vec4 v_color;

#ifdef VERTEX
layout(location = 0) in vec2 a_position;
layout(location = 1) in vec2 a_uv;
layout(location = 2) in vec4 a_color;

// The part of the window that is drawn to: its top left corner and its size, in points.
uniform vec4 u_area;

void main() {
    v_uv = a_uv;
    v_color = a_color;
    gl_Position = vec4(((a_position - u_area.xy) / u_area.zw * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
#else
uniform sampler2D u_texture;

out vec4 o_color;

void main() {
    o_color = v_color * texture(u_texture, v_uv);
}
#endif
