// Particles. An instance is a place, an age and a seed; its frame, angle, size and colour are worked out here.

varying vec2 v_pixel;
varying vec3 v_position;
flat varying vec4 v_color;
flat varying ivec2 v_corner;

uniform vec4 u_cell; // the first one: corner, size

#ifdef VERTEX
layout(location = 0) in uvec4 a_place; // floats: position, age in ticks
layout(location = 1) in uvec2 a_look;  // colour and traits, as in columns.rs
layout(location = 2) in vec3 a_heading;

uniform float u_dt;
uniform vec4 u_life;    // as in life.rs
uniform vec4 u_strip;   // columns, frames, frames before the ending, reverse
uniform vec4 u_timing;  // seconds a frame, when the ending starts, seconds a frame of it, over life
uniform vec4 u_turning; // the ranges of angle and spin, in degrees
uniform vec4 u_shape;   // aspect, stretch, fade, brightness
uniform vec2 u_follow;
uniform vec4 u_color_keys[KEYS];
uniform vec4 u_curve_keys[KEYS]; // the moment of the colour key, then that of the size key and its value

// From 0 up to 1, and always the same for this particle and question.
float pick(uint question) {
    uint bits = ((a_look.y & 0x7fffu) | question << 15) * 0x9e3779b1u;
    bits = (bits ^ bits >> 15) * 0x85ebca6bu;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35u;
    return float(bits >> 8) / 16777216.0;
}

int frame_at(float seconds, float moment) {
    int frames = int(u_strip.y), played = int(u_strip.z);
#ifdef SMOKE
    // The last cell is a rare one.
    return int(pick(0u) * float(max(frames - 1, 1))) + (frames > 1 && pick(3u) < 1.0 / 300.0 ? 1 : 0);
#else
    if (u_timing.w > 0.0) {
        return min(int(moment * u_strip.y), frames - 1);
    }
    if (u_timing.x == 0.0) {
        return int(pick(0u) * u_strip.z);
    }
    // The margin puts a frame that is due on a tick on that tick, however its time was rounded.
    seconds += u_dt * 0.01;
    if (seconds >= u_timing.y) {
        return min(played + int((seconds - u_timing.y) / u_timing.z), frames - 1);
    }
    int cycle = u_strip.w > 0.0 ? 2 * played - 2 : played;
    int place = int(seconds / u_timing.x) % cycle;
    return place < played ? place : cycle - place;
#endif
}

float between(float moment, float from, float to) {
    return to > from ? clamp((moment - from) / (to - from), 0.0, 1.0) : step(to, moment);
}

void main() {
    vec3 centre = uintBitsToFloat(a_place.xyz);
    float age = max(uintBitsToFloat(a_place.w), 0.0), seconds = age * u_dt;
    vec4 color = vec4(a_look.xxxx >> uvec4(0, 8, 16, 24) & 255u);
    float life = min(u_life.x + u_life.y * float(a_look.y & 0x7fffu), u_life.z + u_life.w * color.a);
    float moment = min(age / max(life, 1.0), 1.0);

    vec4 tint = u_color_keys[0];
    float swell = u_curve_keys[0].z;
    for (int key = 1; key < KEYS; key++) {
        vec4 from = u_curve_keys[key - 1], to = u_curve_keys[key];
        tint = mix(tint, u_color_keys[key], between(moment, from.x, to.x));
        swell = mix(swell, to.z, between(moment, from.y, to.y));
    }
    color /= 255.0;
    v_color = vec4(from_srgb(color.rgb * tint.rgb) * u_shape.w, max(color.a - u_shape.z * seconds, 0.0) * tint.a);
#ifdef SRGB
    v_color.rgb = to_srgb(v_color.rgb);
#endif

    int frame = frame_at(seconds, moment), columns = int(u_strip.x);
    v_corner = ivec2(u_cell.xy) + ivec2(frame % columns, frame / columns) * ivec2(u_cell.zw);

#ifdef LEVEL
    vec3 right = vec3(1.0, 0.0, 0.0), up = vec3(0.0, 0.0, -1.0);
#else
    vec3 right = u_right, up = u_up;
#endif
    uint steps = a_look.y >> 16;
    vec2 half_size = vec2(1.0, u_shape.x) * (steps == 0u ? 0.0 : exp2(float(steps) / 2048.0 - 17.0)) * swell;
    float angle = radians(mix(u_turning.x, u_turning.y, pick(1u)) + mix(u_turning.z, u_turning.w, pick(2u)) * seconds);
#if defined(AIMED)
    // Its velocity as the camera sees it, which perspective turns away from the middle of the view.
    vec3 to_eye = towards_eye(centre);
#ifdef LEVEL
    vec3 seen = a_heading;
#else
    vec3 seen = a_heading - to_eye * (dot(a_heading, u_forward) / min(dot(to_eye, u_forward), -1e-3));
#endif
    vec2 heading = vec2(dot(seen, right), dot(seen, up));
    angle += dot(heading, heading) > 1e-12 ? atan(heading.x, heading.y) : -PI / 2.0;
    half_size.y += length(heading) * u_shape.y / 2.0;
#elif defined(TUMBLE)
    angle += radians(mod(dot(centre, vec3(23.0, -12.0, 17.0) * 26.0), 360.0));
#endif

    vec2 corner = strip_corner(gl_VertexID);
    v_pixel = (vec2(corner.x, -corner.y) * 0.5 + 0.5) * u_cell.zw;
    vec2 reach = mat2(cos(angle), -sin(angle), sin(angle), cos(angle)) * (corner * half_size);
    v_position = centre + vec3(u_follow * u_eye.xy, 0.0) + right * reach.x + up * reach.y;
    gl_Position = u_view_projection * vec4(v_position, 1.0);
}
#else
#include "depth.glsl"

uniform float u_ceiling;
uniform float u_softness;

out vec4 o_color;

void main() {
#ifdef DOT
    vec4 texel = vec4(1.0 - smoothstep(0.0, 0.5, distance(v_pixel, vec2(0.5))));
#else
    ivec2 size = ivec2(u_cell.zw);
    Cell cell = Cell(v_corner, size, ivec2(0), size, false);
    vec4 texel = cell_color(cell, v_pixel, cell_level(cell, v_pixel));
#endif
    float opacity = texel.a * v_color.a;
    if (opacity == 0.0 || v_position.y > u_ceiling) {
        discard;
    }
    vec3 color = texel.rgb / texel.a * v_color.rgb;
#ifdef SOFT
    opacity *= smoothstep(0.0, u_softness, scene_depth(gl_FragCoord.xy) - view_depth(v_position));
#endif
#ifdef LIT
    color = shade_matte(color, v_position, vec3(0.0, 0.6, 0.0) + 0.4 * towards_eye(v_position));
#endif
    o_color = through_fog(color, opacity, v_position);
}
#endif
