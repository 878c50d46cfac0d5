// Stretches a finished picture over the viewport.

#include "screen.glsl"

#ifdef FRAGMENT
uniform sampler2D u_picture;

void main() {
    o_color = texture(u_picture, v_uv);
}
#endif
