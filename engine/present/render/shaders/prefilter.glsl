// Blurs a cube into an octahedral map, as a surface of some roughness reflects it. The map's outer texels lie on the
// octahedron's very seams, so that filtering needs no border.

#include "screen.glsl"

#ifdef FRAGMENT
uniform highp samplerCube u_cube;
uniform float u_face_side;
uniform float u_side;
uniform float u_roughness;
uniform float u_samples; // 0 to read every texel of a small level of the cube
uniform float u_grid;    // the side of that level

vec3 cube_at(vec3 ray, float level) {
    return min(textureLod(u_cube, ray, level).rgb, MOST_LIGHT);
}

// For a narrow blur: GGX's own distribution of directions, without those below the horizon. Each is read from the level
// of the cube whose texels fill the gap to the next. `a2` is the roughness to the fourth power.
vec4 sampled(vec3 normal, float a2) {
    vec3 across = normalize(cross(abs(normal.y) < 0.999 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0), normal));
    vec3 along = cross(normal, across);
    float taken = 0.5;
    vec2 spoke = vec2(1.0, 0.0);
    vec4 sum = vec4(0.0);
    do {
        float share = taken / u_samples / (1.0 + a2);
        float sine2 = a2 * share / (1.0 + (a2 - 1.0) * share), lit = 1.0 - 2.0 * sine2;
        vec3 ray = normal * lit + (across * spoke.x + along * spoke.y) * 2.0 * sqrt(sine2 * (1.0 - sine2));
        float spread = a2 + sine2 * (1.0 - a2);
        float texels = 6.0 * u_face_side * u_face_side * spread * spread / (a2 * (1.0 + a2) * u_samples);
        sum += vec4(cube_at(ray, max(0.5 * log2(texels) + 0.5, 0.0)), 1.0) * lit;
        spoke = mat2(-0.7373689, 0.6754903, -0.6754903, -0.7373689) * spoke;
    } while (++taken < u_samples);
    return sum;
}

// For a wide blur, in which samples would hit a sun more often for one pixel than for the next, and leave blotches.
vec4 summed(vec3 normal, float a2) {
    float taken = 0.5, level = log2(u_face_side / u_grid);
    vec4 sum = vec4(0.0);
    do {
        float row = floor(taken / u_grid) + 0.5, face = floor(row / u_grid);
        vec3 ray = vec3(vec2(mod(taken, u_grid), mod(row, u_grid)) / u_grid * 2.0 - 1.0, mod(face, 2.0) * 2.0 - 1.0);
        ray = face < 2.0 ? ray : face < 4.0 ? ray.yzx : ray.zxy;
        float near = inversesqrt(dot(ray, ray)), lit = max(dot(ray, normal) * near, 0.0);
        float spread = a2 + (0.5 - 0.5 * lit) * (1.0 - a2);
        sum += vec4(cube_at(ray, level), 1.0) * (lit * near * near * near / (spread * spread));
    } while (++taken < 6.0 * u_grid * u_grid);
    return sum;
}

void main() {
    vec2 place = (v_uv * u_side - 0.5) / (u_side - 1.0) * 2.0 - 1.0;
    float height = 1.0 - abs(place.x) - abs(place.y);
    place -= (step(0.0, place) * 2.0 - 1.0) * max(-height, 0.0);
    vec3 normal = normalize(vec3(place.x, height, place.y));
    float a2 = max(pow(u_roughness, 4.0), 1e-7);
    vec4 sum = u_samples > 0.0 ? sampled(normal, a2) : summed(normal, a2);
    o_color = sum / sum.a;
}
#endif
