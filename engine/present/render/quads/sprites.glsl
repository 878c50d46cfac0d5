// Sprites and tiles. Each instance finds its own frame in the sheet's table, which `sheets.rs` lays out.

varying vec2 v_pixel;
varying vec3 v_position;
flat varying vec4 v_color;
flat varying ivec4 v_stored;
flat varying ivec4 v_whole;
flat varying ivec2 v_flags; // rotated, lit

#ifdef VERTEX
layout(location = 0) in vec4 a_origin; // w: the clip or frame
layout(location = 1) in vec4 a_across; // w: seconds into the clip...
layout(location = 2) in vec4 a_down;   // w: ...at this tick
layout(location = 3) in vec4 a_color;
layout(location = 4) in vec4 a_style; // seconds of the clip a tick, lift, placement, lit
layout(location = 5) in vec2 a_follow;

// The depth pass and the lit pass must agree to the last bit.
invariant gl_Position;

uniform sampler2D u_table;
uniform int u_first_frame;
uniform float u_now; // in ticks for sprites, and in seconds for tiles
uniform bool u_pixel_exact;
uniform vec2 u_screen;
uniform mat4 u_model;
uniform vec4 u_tint;
uniform vec4 u_repeats; // the first copy of the picture across and down, then how many

const float MARGIN = 2e-4; // as in clip.rs
const float BILLBOARD = 1.0, UPRIGHT = 2.0;

vec4 entry(int index) {
    return texelFetch(u_table, table_texel(index), 0);
}

int frame_shown() {
    if (a_origin.w < 0.0) {
        return -1 - int(a_origin.w);
    }
    vec4 clip = entry(int(a_origin.w)); // first step, last step, length, loops
    float time = a_across.w + max(u_now - a_down.w, 0.0) * a_style.x + MARGIN;
    time = clip.w > 0.0 ? mod(time, clip.z) : time;
    int low = int(clip.x), high = int(clip.y);
    while (low < high) {
        int middle = (low + high) / 2;
        if (entry(middle).y <= time) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return int(entry(low).x);
}

// How far, in clip space, a point is from the nearest corner of a screen pixel.
vec2 snap(vec3 point) {
    vec2 pixel = ((u_view_projection * vec4(point, 1.0)).xy * 0.5 + 0.5) * u_viewport.zw;
    return (floor(pixel + 0.51) - pixel) / u_viewport.zw * 2.0;
}

void main() {
    int frame = u_first_frame + 3 * frame_shown();
    vec4 whole = entry(frame + 1);
    vec4 pivot = entry(frame + 2); // z: rotated
    vec2 corner = strip_corner(gl_VertexID) * 0.5 + 0.5;
#ifdef REPEAT
    corner *= u_repeats.zw;
#endif
    v_pixel = corner * whole.zw;
#ifdef REPEAT
    corner += u_repeats.xy;
#endif
    v_stored = ivec4(entry(frame));
    v_whole = ivec4(whole);
    v_flags = ivec2(pivot.z, a_style.w);
    v_color = a_color * u_tint;

    vec3 origin = a_origin.xyz, across = a_across.xyz, down = a_down.xyz;
#if defined(TILES)
    v_position = (u_model * vec4(origin + across * corner.x + down * corner.y, 1.0)).xyz;
    origin = u_model[3].xyz;
#else
#if defined(ON_SCREEN)
    origin = vec3(origin.xy + a_follow * u_screen, 0.0);
    across.z = down.z = 0.0;
#else
    origin.xy += a_follow * u_eye.xy;
    if (a_style.z >= BILLBOARD) {
        vec3 level = vec3(u_right.x, 0.0, u_right.z);
        bool upright = a_style.z == UPRIGHT && dot(level, level) > 1e-6;
        mat3 facing = upright ? mat3(normalize(level), vec3(0.0, 1.0, 0.0), vec3(0.0)) : mat3(u_right, u_up, vec3(0.0));
        across = facing * across;
        down = facing * down;
    }
    origin += towards_eye(origin) * a_style.y;
#endif
    origin -= across * (pivot.x * whole.z) + down * (pivot.y * whole.w);
    v_position = origin + across * v_pixel.x + down * v_pixel.y;
#endif
    gl_Position = u_view_projection * vec4(v_position, 1.0);
    if (u_pixel_exact) {
        gl_Position.xy += snap(origin);
    }
#ifdef BACKGROUND
    gl_Position.z = gl_Position.w;
#endif
}
#else
out vec4 o_color;

void main() {
    vec2 pixel = v_pixel;
#ifdef REPEAT
    // The half keeps the division away from the edges between copies.
    pixel = mod(floor(pixel + 0.002) + 0.5, vec2(v_whole.zw));
#endif
    vec4 texel = cell_color(Cell(v_stored.xy, v_stored.zw, v_whole.xy, v_whole.zw, v_flags.x > 0), pixel);
#ifdef CUTOUT
    texel = texel.a < 0.5 ? vec4(0.0) : texel / texel.a;
#endif
    if (texel.a == 0.0) {
        discard;
    }
    vec3 color = texel.rgb / texel.a * v_color.rgb;
    float opacity = texel.a * v_color.a, tone_mapped = 0.0;
#ifdef DECODE
    color = from_srgb(color);
#endif
#ifdef LIT
    if (v_flags.y > 0) {
        color = shade_matte(color, v_position, towards_eye(v_position));
        tone_mapped = 1.0;
    }
#endif
#if defined(ON_SCREEN)
    o_color = vec4(color, 1.0) * opacity;
#elif defined(SOLID)
    o_color = vec4(for_target(fogged(color, v_position)), tone_mapped);
#elif defined(BLEND_MODE)
    o_color = vec4(blend_with_backdrop(for_target(fogged(color, v_position)), texel.a), 1.0) * opacity;
#else
    o_color = through_fog(color, opacity, v_position);
#endif
}
#endif
