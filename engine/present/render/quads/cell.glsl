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

vec4 cell_texel(Cell cell, ivec2 pixel) {
    ivec2 at = clamp(pixel, ivec2(0), cell.size - 1) - cell.offset;
    bool kept = all(greaterThanEqual(at, ivec2(0))) && all(lessThan(at, cell.stored));
    at = cell.rotated ? ivec2(cell.stored.y - 1 - at.y, at.x) : at;
    vec4 color = texelFetch(u_image, kept ? cell.corner + at : ivec2(0), 0);
    return kept ? vec4(color.rgb * color.a, color.a) : vec4(0.0);
}

// The colour, with opacity multiplied in, at so many pixels from the frame's top left.
vec4 cell_color(Cell cell, vec2 pixel) {
#ifdef NEAREST
    // The nudge settles screen pixels that fall exactly between two texels all the same way.
    return cell_texel(cell, ivec2(floor(pixel + 0.002)));
#else
    ivec2 low = ivec2(floor(pixel - 0.5));
    vec2 share = pixel - 0.5 - vec2(low);
    vec4 top = mix(cell_texel(cell, low), cell_texel(cell, low + ivec2(1, 0)), share.x);
    vec4 bottom = mix(cell_texel(cell, low + ivec2(0, 1)), cell_texel(cell, low + ivec2(1, 1)), share.x);
    return mix(top, bottom, share.y);
#endif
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
