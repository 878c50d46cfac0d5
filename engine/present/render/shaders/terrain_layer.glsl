// Copies a picture into one layer of a terrain's array.

#include "screen.glsl"

#ifdef FRAGMENT
uniform sampler2D u_picture;

void main() {
    o_color = texture(u_picture, v_uv);
#if defined(SRGB) && !defined(GL_ES)
    // WebGL encodes what is written to an sRGB texture, and a desktop's GL stores it as it is.
    o_color.rgb = to_srgb(o_color.rgb);
#endif
}
#endif
