// One step down or up the chain of ever smaller, ever wider blurs.

#include "screen.glsl"
#include "srgb.glsl"

#ifdef FRAGMENT
uniform sampler2D u_source;
uniform vec2 u_step; // in uv
uniform float u_threshold;

vec3 tap(float x, float y) {
    vec4 color = texture(u_source, v_uv + vec2(x, y) * u_step);
#ifdef SRGB
    color.rgb = from_srgb(color.rgb);
#endif
#ifdef BRIGHT_PARTS
    color = min(color, MOST_LIGHT);
    float brightness = peak(color.rgb);
    float excess = max(brightness - u_threshold, 0.0);
    // Compressed, so that one very bright pixel does not sparkle as it moves.
    return color.rgb * (excess / (1.0 + excess / 12.0) / max(brightness, 1e-4));
#else
    return color.rgb;
#endif
}

void main() {
    o_color = vec4((tap(-1.0, -1.0) + tap(1.0, -1.0) + tap(-1.0, 1.0) + tap(1.0, 1.0)) * 0.25, 1.0);
}
#endif
