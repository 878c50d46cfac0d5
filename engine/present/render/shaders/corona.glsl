// The halo round a light, drawn over everything and dimmed by how much of the light is hidden.

#include "depth.glsl"
#include "fog.glsl"

varying vec2 v_corner;
flat varying vec3 v_color;

#ifdef VERTEX
layout(location = 0) in vec4 i_place; // w is the halo's width in metres
layout(location = 1) in vec4 i_color; // w is how far behind a surface the light may be, as inside its bulb

vec2 to_pixel(vec3 position) {
    vec4 clip = u_view_projection * vec4(position, 1.0);
    return u_viewport.xy + (clip.xy / clip.w * 0.5 + 0.5) * u_viewport.zw;
}

float share_in_sight() {
    const int TAPS = 32;
    vec2 centre = to_pixel(i_place.xyz);
    float radius = max(distance(centre, to_pixel(i_place.xyz + u_up * i_place.w * 0.1)), 2.0);
    float depth = view_depth(i_place.xyz);
    float seen = 0.0;
    for (int tap = 0; tap < TAPS; tap++) {
        float angle = float(tap) * 2.3999632;
        vec2 pixel = centre + vec2(cos(angle), sin(angle)) * radius * sqrt((float(tap) + 0.5) / float(TAPS));
        vec2 inside = clamp(pixel, u_viewport.xy, u_viewport.xy + u_viewport.zw - 1.0);
        seen += float(inside == pixel && scene_depth(inside) > depth - i_color.w);
    }
    return seen / float(TAPS);
}

void main() {
    float seen = share_in_sight();
    v_corner = strip_corner(gl_VertexID);
    v_color = i_color.rgb * seen * (1.0 - fog_amount(i_place.xyz));
    vec3 offset = (u_right * v_corner.x + u_up * v_corner.y) * i_place.w * 0.5;
    gl_Position = u_view_projection * vec4(i_place.xyz + offset * float(seen > 0.0), 1.0);
}
#else
out vec4 o_color;

void main() {
    float reach = length(v_corner);
    float rim = max(1.0 - reach, 0.0);
    vec2 off_axis = abs(v_corner);
    float rays = exp(-off_axis.y * 55.0) + 0.6 * exp(-off_axis.x * 55.0);
    o_color = vec4(v_color * rim * rim * (0.07 / (0.025 + reach * reach) + 0.9 * rays * rim), 0.0);
}
#endif
