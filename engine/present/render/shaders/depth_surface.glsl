// The solid surface at a pixel, as far as the depth buffer tells of it. Positions are relative to the eye, which keeps
// them exact far from the origin.

#include "depth.glsl"

uniform vec2 u_half_view; // half the view's width and height: in metres if orthographic, else at one metre

vec3 solid_offset(vec2 pixel) {
    pixel = floor(clamp(pixel, u_viewport.xy, u_viewport.xy + u_viewport.zw - 1.0)) + 0.5;
    vec2 across = ((pixel - u_viewport.xy) / u_viewport.zw * 2.0 - 1.0) * u_half_view;
    float depth = scene_depth(pixel);
    return u_forward * depth + (u_right * across.x + u_up * across.y) * (u_orthographic ? 1.0 : depth);
}

// The metres that a pixel covers.
float solid_pixel_size(vec3 offset) {
    return 2.0 * u_half_view.y / u_viewport.w * (u_orthographic ? 1.0 : dot(offset, u_forward));
}

// Towards the neighbour that is nearer in depth, and so less likely to be across an edge.
vec3 solid_slope(vec2 pixel, vec3 offset, vec2 along) {
    vec3 after = solid_offset(pixel + along) - offset, before = offset - solid_offset(pixel - along);
    float place = dot(pixel - u_viewport.xy, along);
    bool is_nearer = abs(dot(after, u_forward)) < abs(dot(before, u_forward));
    return place < 1.0 || is_nearer && place < dot(u_viewport.zw, along) - 1.0 ? after : before;
}

vec3 solid_normal(vec2 pixel, vec3 offset) {
    vec3 normal = cross(solid_slope(pixel, offset, vec2(1.0, 0.0)), solid_slope(pixel, offset, vec2(0.0, 1.0)));
    return normal / max(length(normal), 1e-30) * sign(u_half_view.x);
}
