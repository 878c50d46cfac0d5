// How open each pixel is: first at half the size, from a few samples that differ between neighbours, and then with BLUR
// as the average of those neighbours that lie on the same surface.

#include "screen.glsl"

#ifdef FRAGMENT
#include "depth_surface.glsl"

#ifdef BLUR

uniform sampler2D u_rough;

void main() {
    vec2 pixel = gl_FragCoord.xy;
    vec3 offset = solid_offset(pixel);
    vec3 across = solid_slope(pixel, offset, vec2(1.0, 0.0)), along = solid_slope(pixel, offset, vec2(0.0, 1.0));
    vec2 slope = vec2(dot(across, u_forward), dot(along, u_forward));
    float depth = min(dot(offset, u_forward), MOST_LIGHT);
    float tolerance = 3.0 * (solid_pixel_size(offset) + length(slope)) + 0.002 * abs(depth);
    ivec2 first = ivec2(gl_FragCoord.xy - u_viewport.xy + 1.0) / 2 - 2, last = (ivec2(u_viewport.zw) - 1) / 2;
    vec2 sum = vec2(0.0);
    for (int index = 0; index < 16; index++) {
        ivec2 texel = clamp(first + ivec2(index & 3, index >> 2), ivec2(0), last);
        vec2 tap = texelFetch(u_rough, texel, 0).rg;
        float expected = depth + dot(slope, u_viewport.xy + vec2(texel * 2) + 0.5 - pixel);
        sum += vec2(tap.r, 1.0) * clamp(2.0 - abs(tap.g - expected) / tolerance, 1e-3, 1.0);
    }
    o_color = vec4(sum.x / sum.y);
}

#else

uniform vec2 u_occlusion; // radius, strength

const int SAMPLES = 12;

void main() {
    vec2 pixel = u_viewport.xy + floor(gl_FragCoord.xy) * 2.0 + 0.5;
    vec3 offset = solid_offset(pixel), normal = solid_normal(pixel, offset);
    float size = solid_pixel_size(offset), reach = min(u_occlusion.x / size, 0.2 * u_viewport.w);
    // The pattern repeats every four pixels, which is what the blur spans.
    float cell = dot(mod(floor(gl_FragCoord.xy), 4.0), vec2(1.0, 4.0));
    float jitter = fract(cell * 7.0 / 16.0 + 1.0 / 32.0), turn = cell * PI / 8.0;
    vec2 spoke = vec2(cos(turn), sin(turn));
    float hidden = 0.0;
    for (int index = 0; index < SAMPLES; index++) {
        vec3 away = solid_offset(pixel + spoke * (1.0 + reach * (float(index) + jitter) / float(SAMPLES))) - offset;
        float span = max(length(away), 1e-5);
        float above = (dot(away, normal) - 0.5 * size) / span - 0.1;
        hidden += max(above, 0.0) * (1.0 - smoothstep(0.5, 1.5, span / u_occlusion.x));
        spoke = mat2(-0.7373689, 0.6754903, -0.6754903, -0.7373689) * spoke;
    }
    float open = exp(-hidden / float(SAMPLES) * 4.5 * u_occlusion.y);
    o_color = vec4(open, min(dot(offset, u_forward), MOST_LIGHT), 0.0, 1.0);
}

#endif
#endif
