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

// Opacity is multiplied in before filtering, so the colour of clear texels leaves no fringe.
vec4 texel(ivec2 at) {
    vec4 color = texelFetch(u_texture, clamp(at, ivec2(0), textureSize(u_texture, 0) - 1), 0);
    return vec4(color.rgb, 1.0) * color.a;
}

void main() {
    o_color = vec4(v_color.rgb, 1.0) * v_color.a;
#if defined(GLYPHS)
    // Thin strokes would look fainter than they are.
    o_color *= pow(texture(u_texture, v_uv).r + 1e-6, 0.75);
#elif defined(PIXELS)
    o_color *= texel(ivec2(v_uv * vec2(textureSize(u_texture, 0))));
#elif defined(VIEW)
    o_color.rgb *= to_srgb(clamp(texture(u_texture, v_uv).rgb, 0.0, 1.0));
#elif defined(PICTURE)
    vec2 pixel = v_uv * vec2(textureSize(u_texture, 0)) - 0.5, share = fract(pixel);
    ivec2 low = ivec2(floor(pixel));
    vec4 top = mix(texel(low), texel(low + ivec2(1, 0)), share.x);
    o_color *= mix(top, mix(texel(low + ivec2(0, 1)), texel(low + ivec2(1, 1)), share.x), share.y);
#endif
}
#endif
