// A flat plane that is shaded as ripples.

void surface(inout Surface s) {
    vec2 p = s.position.xz;
    vec2 slope = vec2(0.8, 0.6) * cos(dot(p, vec2(1.5, 1.1)) + u_time * 1.1 + sin(p.y * 0.7));
    slope += vec2(-0.5, 0.9) * cos(dot(p, vec2(-1.6, 2.9)) + u_time * 1.6 + sin(p.x * 1.1));
    slope += vec2(0.2, -0.6) * cos(dot(p, vec2(1.3, -4.7)) + u_time * 2.1);
    s.normal = normalize(vec3(slope.x * 0.06, 1.0, slope.y * 0.06));
    s.emission = vec3(0.05, 0.09, 0.13) * smoothstep(0.7, 1.5, slope.y);
}
