// Tiled's blend modes, by the formulas of the W3C's "Compositing and Blending". Colours are sRGB.

#if defined(FRAGMENT) && defined(BLEND_MODE)
uniform sampler2D u_backdrop;

vec3 hard_light(vec3 below, vec3 above) {
    return mix(2.0 * below * above, 1.0 - 2.0 * (1.0 - below) * (1.0 - above), step(0.5, above));
}

// The colour that is laid over the backdrop in place of `above`, whose texel has the opacity `coverage`.
vec3 blend_with_backdrop(vec3 above, float coverage) {
    vec3 below = clamp(texelFetch(u_backdrop, ivec2(gl_FragCoord.xy), 0).rgb, 0.0, 1.0);
    above = min(above, 1.0);
#if defined(MODE_ADD)
    return below + min(above, (1.0 - below) / coverage);
#elif defined(MODE_OVERLAY)
    return hard_light(above, below);
#elif defined(MODE_DARKEN)
    return min(below, above);
#elif defined(MODE_LIGHTEN)
    return max(below, above);
#elif defined(MODE_COLORDODGE)
    return min(below / max(1.0 - above, 1e-4), 1.0);
#elif defined(MODE_COLORBURN)
    // The margin keeps white, which a half float may hold as a little less than 1, from burning.
    return 1.0 - min(max(0.999 - below, 0.0) / max(above, 1e-4), 1.0);
#elif defined(MODE_HARDLIGHT)
    return hard_light(below, above);
#elif defined(MODE_SOFTLIGHT)
    vec3 lifted = mix(((16.0 * below - 12.0) * below + 4.0) * below, sqrt(below), step(0.25, below));
    return below + (2.0 * above - 1.0) * mix(below * (1.0 - below), lifted - below, step(0.5, above));
#elif defined(MODE_DIFFERENCE)
    return abs(below - above);
#else
    return below + above - 2.0 * below * above;
#endif
}
#endif
