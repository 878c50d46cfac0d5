// Rings that spread from two springs, and a glow from below where they cross.

uniform float ripple;
uniform vec3 depths;

void surface(inout Surface s) {
    vec2 slope = vec2(0.0);
    for (int spring = 0; spring < 2; spring++) {
        vec2 away = s.position.xz - vec2(float(spring) * 1.7 - 0.8, float(spring) * 0.9 - 0.4);
        slope += normalize(away) * sin(length(away) * (7.0 + float(spring) * 2.0) - u_time * 2.5);
    }
    s.normal = normalize(vec3(slope.x * ripple, 1.0, slope.y * ripple));
    s.emission = depths * (0.35 + 0.25 * dot(slope, slope));
}
