// As a desktop's GLSL allows, and WebGL's does not: first values, and integers among floats.
uniform float count = 2;
uniform vec3 tint = vec3(0.2, 0.6, 1);

void surface(inout Surface s) {
    for (int i = 1; i < 3; i++) s.color *= 1 - 0.4 * step(0.5, fract(s.uv.y * count * i));
    s.color *= tint + 1 / 2;
}
