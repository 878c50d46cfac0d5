// Writes a copy of the scene back in the other colour space.

#include "screen.glsl"
#include "srgb.glsl"

#ifdef FRAGMENT
uniform sampler2D u_scene;

// Some drivers truncate to a half float, which would darken the picture a little with each conversion.
vec3 round_to_half(vec3 color) {
    return uintBitsToFloat((floatBitsToUint(color) + 0x1000u) & 0xffffe000u);
}

void main() {
    vec4 scene = texelFetch(u_scene, ivec2(gl_FragCoord.xy), 0);
#ifdef TO_SRGB
    vec3 color = to_srgb(clamp(scene.rgb, 0.0, MOST_LIGHT));
#else
    vec3 color = min(from_srgb(scene.rgb), MOST_LIGHT);
#endif
    o_color = vec4(round_to_half(color), scene.a);
}
#endif
