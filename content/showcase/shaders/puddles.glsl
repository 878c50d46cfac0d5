// Wet stone, with pools that the rain rings.

uniform float rain_ends; // the z beyond which they lie still

float pools(vec2 p) {
    return sin(p.x * 0.9 + 1.7 * sin(p.y * 0.53)) * sin(p.y * 0.7 + 1.3 * sin(p.x * 1.1));
}

// The slope of the ring that spreads in each cell of a grid.
vec2 rings(vec2 p) {
    vec2 away = fract(p) - 0.5;
    float age = fract(u_time * 1.1 + fract(sin(dot(floor(p), vec2(12.99, 78.23))) * 437.58));
    float behind = length(away) - age * 0.45;
    return away * sin(behind * 55.0) * (1.0 - smoothstep(0.0, 0.1, abs(behind))) * (1.0 - age);
}

void surface(inout Surface s) {
    // The joints, which are darker, fill first.
    float water = smoothstep(-0.05, 0.2, pools(s.position.xz) - s.color.g) * step(0.5, s.normal.y);
    vec2 slope = rings(s.position.xz * 2.3) * 0.45 * step(rain_ends, s.position.z);
    s.normal = normalize(mix(s.normal, vec3(slope.x, 1.0, slope.y), water));
    s.roughness = mix(0.36, 0.24, water);
    s.color *= 1.0 - 0.6 * water;
}
