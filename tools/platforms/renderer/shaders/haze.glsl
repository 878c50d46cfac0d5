// Tints by distance, so that the picture shows whether an effect reads the same depth on each system.
vec3 effect(vec2 uv) {
    float distant = smoothstep(8.0, 40.0, screen_depth(uv));
    return mix(screen_color(uv), vec3(0.5, 0.4, 0.6), 0.5 * distant);
}
