// Ice with cracks at two depths below its surface, which slide past each other as the eye moves.

uniform vec3 depths;

float cracks(vec2 p) {
    p += 0.35 * abs(fract(p.yx * 0.7) - 0.5) + 0.6 * sin(p.yx * 0.6);
    vec2 off_line = abs(fract(mat2(0.5, 0.21, -0.3, 0.37) * p) - 0.5);
    return exp(-min(off_line.x, off_line.y) * 70.0);
}

void surface(inout Surface s) {
    vec3 eye = towards_eye(s.position);
    vec2 p = s.position.xz + s.position.y, down = eye.xz / (abs(eye.y) + 0.6);
    float frost = 0.5 + 0.5 * sin(p.x * 0.8 + 2.0 * sin(p.y * 0.7) + 0.4 * sin(p.x * 5.0) * sin(p.y * 4.0));
    s.color *= 0.25 + 0.55 * frost * frost + 0.7 * cracks(p);
    s.roughness += 0.15 * frost;
    s.emission += depths * (0.22 + 0.7 * cracks(p - down * 0.15) + 0.5 * cracks(p.yx * 1.7 - down.yx));
}
