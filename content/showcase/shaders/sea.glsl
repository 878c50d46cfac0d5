// A flat plane that is shaded as waves.

uniform float chop;
uniform vec3 sheen;

void surface(inout Surface s) {
    vec2 p = s.position.xz * 0.45, heading = vec2(0.6, 0.8), slope = vec2(0.0);
    float far = distance(s.position, u_eye);
    for (int wave = 0; wave < 6; wave++) {
        float phase = dot(p, heading) + u_time * (0.8 + 0.3 * float(wave));
        // Each wave is shorter than the last, and fades out before it would shimmer.
        slope += heading * cos(phase) / (1.0 + far * 0.003 * float(wave));
        p = p * 1.55 + heading.yx * sin(phase) * 0.8;
        heading = mat2(-0.42, 0.91, -0.91, -0.42) * heading;
    }
    s.normal = normalize(vec3(slope.x * chop, 1.0, slope.y * chop));
    s.emission = sheen * pow(1.0 - clamp(dot(s.normal, towards_eye(s.position)), 0.0, 1.0), 5.0);
}
