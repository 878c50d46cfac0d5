// Shadow volumes, which write only stencil, and with MASK the fill that turns the stencil into a texture.

#ifdef MASK
#include "screen.glsl"
#elif defined(VERTEX)
layout(location = 0) in vec3 a_position;

void main() {
    gl_Position = u_view_projection * vec4(a_position, 1.0);
#ifdef NO_DEPTH_CLAMP
    if (gl_Position.w > 0.0) gl_Position.z = min(gl_Position.z, gl_Position.w * 0.999999);
#endif
}
#else
out vec4 o_color;
#endif

#ifdef FRAGMENT
void main() {
    o_color = vec4(0.0);
}
#endif
