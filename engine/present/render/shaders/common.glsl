// What every shader knows of the view being drawn. Positions are in the world, in metres.

const float PI = 3.14159265;
// Light that adds up past this is infinite in a half float, and would turn black in tone mapping.
const float MOST_LIGHT = 60000.0;

uniform mat4 u_view;
uniform mat4 u_view_projection;
uniform mat4 u_inverse_view_projection;
uniform vec3 u_eye;
uniform vec3 u_right;
uniform vec3 u_up;
uniform vec3 u_forward;
uniform bool u_orthographic;
uniform vec2 u_clip;     // near, far
uniform vec4 u_viewport; // x, y, width and height in pixels, from the bottom left
uniform float u_time;    // seconds of game time

// Distance in front of the camera.
float view_depth(vec3 position) {
    return dot(position - u_eye, u_forward);
}

vec3 towards_eye(vec3 position) {
    return u_orthographic ? -u_forward : normalize(u_eye - position);
}

// The point under a place on the screen (-1 to 1), so far in front of the camera.
vec3 point_at_depth(vec2 screen, float depth) {
    vec4 on_ray = u_inverse_view_projection * vec4(screen, 0.9, 1.0);
    vec3 point = on_ray.xyz / on_ray.w;
    vec3 ray = -towards_eye(point);
    return point + ray * (depth - view_depth(point)) / dot(ray, u_forward);
}

ivec2 table_texel(int index) {
    return ivec2(index & 1023, index >> 10);
}

vec3 rotate(vec4 quaternion, vec3 v) {
    return v + 2.0 * cross(quaternion.xyz, cross(quaternion.xyz, v) + quaternion.w * v);
}

float peak(vec3 color) {
    return max(color.r, max(color.g, color.b));
}

vec3 to_srgb(vec3 color) {
    return mix(12.92 * color, 1.055 * pow(max(color, 1e-6), vec3(1.0 / 2.4)) - 0.055, step(0.0031308, color));
}

// Evenly spread from 0 to 1 over neighbouring pixels, and the same on every frame.
float dither(vec2 pixel) {
    return fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715))));
}

// The corners of a square from -1 to 1, as a strip of four vertices.
vec2 strip_corner(int vertex) {
    return vec2(vertex & 1, vertex >> 1) * 2.0 - 1.0;
}
