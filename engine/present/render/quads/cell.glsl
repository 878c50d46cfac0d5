// Reads one frame of an image. It filters by hand, for two reasons: no texel of a neighbouring frame can bleed in,
// and opacity is multiplied in first, so the colour of clear texels leaves no fringe.

#include "srgb.glsl"

#ifdef FRAGMENT
uniform sampler2D u_image;

struct Cell {
    ivec2 corner; // of its texels in the image
    ivec2 stored; // their size when upright
    ivec2 offset; // where they lie in the whole frame
    ivec2 size;   // of the whole frame
    bool rotated;
};

vec4 cell_texel(sampler2D image, Cell cell, ivec2 pixel) {
#ifdef POINTS
    // Their frames are whole, and what lies outside one is made clear afterwards.
#ifndef NEAREST
    pixel = clamp(pixel, ivec2(0), cell.size - 1);
#endif
    vec4 color = texelFetch(image, cell.corner + pixel, 0);
    return vec4(color.rgb * color.a, color.a);
#else
    ivec2 at = clamp(pixel, ivec2(0), cell.size - 1) - cell.offset;
    bool kept = all(greaterThanEqual(at, ivec2(0))) && all(lessThan(at, cell.stored));
    at = cell.rotated ? ivec2(cell.stored.y - 1 - at.y, at.x) : at;
    vec4 color = texelFetch(image, kept ? cell.corner + at : ivec2(0), 0);
    return kept ? vec4(color.rgb * color.a, color.a) : vec4(0.0);
#endif
}

// The colour, with opacity multiplied in, at so many pixels from the frame's top left.
vec4 cell_enlarged(sampler2D image, Cell cell, vec2 pixel) {
#ifdef NEAREST
    // The nudge settles screen pixels that fall exactly between two texels all the same way.
    return cell_texel(image, cell, ivec2(floor(pixel + 0.002)));
#else
    ivec2 low = ivec2(floor(pixel - 0.5));
    vec2 share = pixel - 0.5 - vec2(low);
    vec4 top = mix(cell_texel(image, cell, low), cell_texel(image, cell, low + ivec2(1, 0)), share.x);
    vec4 bottom = mix(cell_texel(image, cell, low + ivec2(0, 1)), cell_texel(image, cell, low + 1), share.x);
    return mix(top, bottom, share.y);
#endif
}

// The mipmap level for a frame whose `pixel` is this at each fragment. Call it before any branch or discard.
float cell_level(Cell cell, vec2 pixel) {
#ifdef MIPMAPS
    vec2 across = dFdx(pixel), up = dFdy(pixel);
    float level = 0.25 * log2(max(dot(across, across) * dot(up, up), 1.0));
#ifdef NEAREST
    // Pixel art stays sharp until it would lose one pixel in three.
    level = min(level, 2.0 * level - 1.0);
#endif
    return clamp(level, 0.0, floor(log2(float(max(min(cell.stored.x, cell.stored.y), 1)) + 0.5)));
#else
    return 0.0;
#endif
}

#ifdef MIPMAPS
uniform sampler2D u_mipmaps;

// `at` goes from 0 to 1 over the frame as it lies in the image. `mipmaps.rs` lays out the levels.
vec4 cell_mipmap(sampler2D mipmaps, Cell cell, vec2 at, int level) {
    ivec2 size = textureSize(mipmaps, 0), end = cell.corner + (cell.rotated ? cell.stored.yx : cell.stored);
    vec2 low = vec2(cell.corner >> level), high = vec2(end >> level);
    vec2 texel = clamp(mix(low, high, at), low + 0.5, high - 0.5) + vec2(size.x - (size.x >> (level - 1)), 0);
    return textureLod(mipmaps, texel / vec2(size), 0.0);
}

// As `cell_enlarged`, at a level of 1 or more. It is never decoded from sRGB.
vec4 cell_reduced(sampler2D mipmaps, Cell cell, vec2 pixel, float level) {
    vec2 at = (clamp(pixel, vec2(0.5), vec2(cell.size) - 0.5) - vec2(cell.offset)) / vec2(cell.stored);
    bool kept = at == clamp(at, 0.0, 1.0);
    at = cell.rotated ? vec2(1.0 - at.y, at.x) : at;
    vec4 finer = cell_mipmap(mipmaps, cell, at, int(level)), coarser = cell_mipmap(mipmaps, cell, at, int(ceil(level)));
    return kept ? mix(finer, coarser, fract(level)) : vec4(0.0);
}
#endif

vec4 cell_color(Cell cell, vec2 pixel, float level) {
    vec4 color = vec4(0.0);
    if (level < 1.0) {
        color = cell_enlarged(u_image, cell, pixel);
    }
#ifdef MIPMAPS
    if (level > 0.0) {
        vec4 reduced = cell_reduced(u_mipmaps, cell, pixel, max(level, 1.0));
#ifdef LINEAR_IMAGE
        reduced.rgb = from_srgb(reduced.rgb / max(reduced.a, 1e-4)) * reduced.a;
#endif
        color = mix(color, reduced, min(level, 1.0));
    }
#endif
    return color;
}

#include "fog.glsl"
#ifdef LIT
#define SCATTERING
#include "lighting.glsl"
#endif

// With ENCODE, colours are worked out in linear light for a target that holds sRGB.
vec3 for_target(vec3 color) {
#ifdef ENCODE
    return to_srgb(color);
#else
    return color;
#endif
}

// What a quad adds to the scene: its colour after the fog, with its opacity multiplied in.
vec4 through_fog(vec3 color, float opacity, vec3 position) {
#ifdef ADDITIVE
    return vec4(color * (1.0 - fog_amount(position)), 1.0) * opacity;
#else
    return vec4(for_target(fogged(color, position)), 1.0) * opacity;
#endif
}
#endif
