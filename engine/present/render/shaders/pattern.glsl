// Draws a procedural texture, or with NORMALS its normal map. Every pattern tiles.

#include "screen.glsl"

#ifdef FRAGMENT
uniform vec3 u_first;
uniform vec3 u_second;
uniform vec2 u_count;
uniform float u_gap;
uniform float u_grain;
uniform float u_seed;
uniform float u_texel;

// It repeats after `cells`. That is worked out in whole numbers, since a GPU's `mod(6.0, 6.0)` may be 6.
float random(vec2 cell, vec2 cells) {
    uvec2 bits = (uvec2(cell) % uvec2(cells) + 4096u) * uvec2(1597334673u, 3812015801u);
    uint mixed = (bits.x ^ bits.y) + uint(u_seed) * 2654435769u;
    mixed = (mixed ^ (mixed >> 16)) * 2246822519u;
    mixed = (mixed ^ (mixed >> 13)) * 3266489917u;
    return float(mixed >> 8) / 16777216.0;
}

float noise(vec2 uv, vec2 cells) {
    float sum = 0.0;
    for (float weight = 0.5; weight > 0.02; weight *= 0.5) {
        vec2 cell = floor(uv * cells);
        vec2 t = smoothstep(0.0, 1.0, fract(uv * cells));
        float low = mix(random(cell, cells), random(cell + vec2(1, 0), cells), t.x);
        float high = mix(random(cell + vec2(0, 1), cells), random(cell + 1.0, cells), t.x);
        sum += weight * (mix(low, high, t.y) - 0.5);
        cells *= 2.0;
        uv += 0.37;
    }
    return 0.5 + sum;
}

// The share of the second colour, a factor of brightness, and height.
vec3 pattern(vec2 uv) {
    float grain = (noise(uv, vec2(16.0)) - 0.5) * u_grain;
#if defined(CHECKER)
    vec2 cell = floor(uv * u_count);
    return vec3(mod(cell.x + cell.y, 2.0), 1.0 + grain, grain);
#elif defined(NOISE)
    float value = clamp(noise(uv, u_count) * 2.2 - 0.6, 0.0, 1.0);
    return vec3(value, 1.0 + grain, value + grain);
#elif defined(GRADIENT)
    return vec3(uv.y, 1.0 + grain, grain);
#else
    vec2 place = uv * u_count;
#ifdef BRICKS
    place.x += 0.5 * mod(floor(place.y), 2.0);
#endif
    // In rows' heights, so that upright and level joints are as wide as each other.
    vec2 inset = (0.5 - abs(fract(place) - 0.5)) * vec2(u_count.y / u_count.x, 1.0);
    float edge = min(inset.x, inset.y) + grain * 0.06;
    float block = smoothstep(u_gap * 0.35, u_gap * 0.65 + 1e-4, edge);
    float shade = (random(floor(place), u_count) - 0.5) * u_grain * block;
    return vec3(1.0 - block, 1.0 + grain * 1.5 + shade, smoothstep(u_gap * 0.2, u_gap * 1.2 + 1e-4, edge) + grain * 1.5);
#endif
}

void main() {
    vec3 here = pattern(v_uv);
#ifdef NORMALS
    vec2 slope = vec2(pattern(v_uv + vec2(u_texel, 0.0)).z, pattern(v_uv + vec2(0.0, u_texel)).z) - here.z;
    o_color = vec4(normalize(vec3(-slope.x, slope.y, u_texel * 150.0)) * 0.5 + 0.5, 1.0);
#else
    o_color = vec4(clamp(mix(u_first, u_second, here.x) * here.y, 0.0, 1.0), 1.0);
#ifndef GL_ES
    // WebGL encodes what is written to an sRGB texture, and a desktop's GL stores it as it is.
    o_color.rgb = to_srgb(o_color.rgb);
#endif
#endif
}
#endif
