// Runs a pack's `effect` over a view. In `uv`, (0, 0) is the view's bottom left corner and (1, 1) its top right.

#include "screen.glsl"

#ifdef FRAGMENT
#include "depth.glsl"

uniform sampler2D u_scene;
uniform sampler2D u_held_depth; // of what the camera holds, which has clipping planes of its own
uniform vec2 u_held_clip;       // 0 if it holds nothing
uniform vec2 u_resolution;

vec3 effect(vec2 uv);

// Kept within the view, which may be only a part of the picture.
vec2 screen_pixel(vec2 uv) {
    return u_viewport.xy + clamp(uv * u_viewport.zw, vec2(0.5), u_viewport.zw - 0.5);
}

vec3 screen_color(vec2 uv) {
    return textureLod(u_scene, screen_pixel(uv) / vec2(textureSize(u_scene, 0)), 0.0).rgb;
}

float screen_depth(vec2 uv) {
    vec2 pixel = screen_pixel(uv);
    float held = u_held_clip.y > 0.0 ? texelFetch(u_held_depth, ivec2(pixel), 0).r : 1.0;
    return held < 1.0 ? linear_depth(held, u_held_clip) : scene_depth(pixel);
}

vec3 screen_position(vec2 uv) {
    return point_at_depth(uv * 2.0 - 1.0, screen_depth(uv));
}

void main() {
    vec3 color = effect(v_uv);
    // One pixel that is no number would spread through the bloom.
    color = any(isnan(color)) ? vec3(0.0) : clamp(color, 0.0, MOST_LIGHT);
    o_color = vec4(color, texelFetch(u_scene, ivec2(gl_FragCoord.xy), 0).a);
}
#endif
