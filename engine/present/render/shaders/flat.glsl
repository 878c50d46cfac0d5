// Coloured, textured triangles and lines: text, panels, the pointer and debug lines.

varying vec2 v_uv;
varying vec4 v_color;

#ifdef VERTEX
layout(location = 0) in vec3 a_position;
layout(location = 1) in vec2 a_uv;
layout(location = 2) in vec4 a_color;

void main() {
    v_uv = a_uv;
    v_color = a_color;
    gl_Position = u_view_projection * vec4(a_position, 1.0);
}
#else
uniform sampler2D u_texture;

out vec4 o_color;

void main() {
#if defined(GLYPHS)
    // Thin strokes would look fainter than they are.
    vec4 color = v_color * vec4(1.0, 1.0, 1.0, pow(texture(u_texture, v_uv).r + 1e-6, 0.75));
#elif defined(PICTURE)
    vec4 color = v_color * texture(u_texture, v_uv);
#else
    vec4 color = v_color;
#endif
#ifdef ON_SCREEN
    color.rgb = to_srgb(color.rgb);
#endif
    o_color = vec4(color.rgb, 1.0) * color.a;
}
#endif
