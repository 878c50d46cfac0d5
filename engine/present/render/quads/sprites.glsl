// Sprites and tiles. Each instance finds its own frame in the sheet's table, which `sheets.rs` lays out.

#include "surface.glsl"

// A sprite's own shader may define these two.
void surface(inout Surface s);
vec3 displace(vec3 position, vec3 normal, vec2 uv);

#ifdef POINTS
// Each sprite is one point: the square of the screen that holds it. See points.rs.
flat varying vec2 v_window_corner; // the frame's top left, in the target's pixels
flat varying vec4 v_from_window;   // from those pixels to the frame's
flat varying vec2 v_size;
vec2 v_pixel;
vec3 v_position;
#else
varying vec2 v_pixel;
varying vec3 v_position;
#endif
flat varying vec4 v_color;
flat varying ivec4 v_stored;
flat varying ivec4 v_whole;
flat varying ivec2 v_flags; // rotated, lit
#if defined(RELIEF) || defined(OWN_SHADER)
flat varying vec3 v_across;
flat varying vec3 v_down;
#endif
#ifdef SHADOWS_2D
flat varying vec4 v_shadow_box;
flat varying float v_slides;
#endif

#ifdef OWN_SHADER
// Of the frame, in its pixels.
vec2 sprite_size() {
    return vec2(v_whole.zw);
}
#endif

#ifdef VERTEX
layout(location = 0) in vec4 a_origin; // w: the clip or frame
layout(location = 1) in vec4 a_across; // w: seconds into the clip...
layout(location = 2) in vec4 a_down;   // w: ...at this tick
layout(location = 3) in vec4 a_color;
layout(location = 4) in vec4 a_style; // seconds of the clip a tick, lift, placement, lit (2 if it also casts shadows)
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

const float CLIP_MARGIN = 2e-4; // as in clip.rs
const float BILLBOARD = 1.0, UPRIGHT = 2.0;

vec4 sheet_entry(int index) {
    return texelFetch(u_table, table_texel(index), 0);
}

int frame_shown() {
    if (a_origin.w < 0.0) {
        return -1 - int(a_origin.w);
    }
    vec4 clip = sheet_entry(int(a_origin.w)); // first step, last step, length, loops
    float time = a_across.w + max(u_now - a_down.w, 0.0) * a_style.x + CLIP_MARGIN;
    time = clip.w > 0.0 ? mod(time, clip.z) : time;
    int low = int(clip.x), high = int(clip.y);
    while (low < high) {
        int middle = (low + high) / 2;
        if (sheet_entry(middle).y <= time) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return int(sheet_entry(low).x);
}

// How far, in clip space, a point is from the nearest corner of a screen pixel.
vec2 pixel_snap(vec3 point) {
    vec2 pixel = ((u_view_projection * vec4(point, 1.0)).xy * 0.5 + 0.5) * u_viewport.zw;
    return (floor(pixel + 0.51) - pixel) / u_viewport.zw * 2.0;
}

#ifdef POINTS
// Takes `gl_Position` from the frame's top left to the middle of the pixels that it covers.
void cover_with_point(vec3 across, vec3 down, vec2 size) {
    vec2 scale = u_viewport.zw * 0.5, corner = (gl_Position.xy + 1.0) * scale;
    mat2 axes = mat2((mat3(u_view_projection) * across).xy * scale, (mat3(u_view_projection) * down).xy * scale);
    mat2 from_window = inverse(axes);
    v_size = size;
    v_window_corner = u_viewport.xy + corner;
    v_from_window = vec4(from_window[0], from_window[1]);
    vec2 middle = corner + axes * size * 0.5, reach = mat2(abs(axes[0]), abs(axes[1])) * size * 0.5 + 0.01;
    // A point whose middle is out of view is not drawn at all.
    vec2 first = max(ceil(middle - reach - 0.5), 0.0), end = min(floor(middle + reach + 0.5), u_viewport.zw);
    gl_PointSize = max(end.x - first.x, end.y - first.y);
    middle = floor((first + end - gl_PointSize) * 0.5) + gl_PointSize * 0.5;
    bool shows = all(lessThan(first, end)) && determinant(axes) != 0.0;
    gl_Position.xy = shows ? clamp(middle / scale - 1.0, -0.99999, 0.99999) : vec2(9.0);
}
#endif

void main() {
    int frame = u_first_frame + 3 * frame_shown();
    vec4 whole = sheet_entry(frame + 1);
    vec4 pivot = sheet_entry(frame + 2); // z: rotated
#ifdef POINTS
    vec2 corner = vec2(0.0);
#else
    vec2 corner = strip_corner(gl_VertexID) * 0.5 + 0.5;
#endif
#ifdef REPEAT
    corner *= u_repeats.zw;
#endif
    v_pixel = corner * whole.zw;
#ifdef REPEAT
    corner += u_repeats.xy;
#endif
    v_stored = ivec4(sheet_entry(frame));
    v_whole = ivec4(whole);
    v_flags = ivec2(pivot.z, a_style.w);
    v_color = a_color * u_tint;

    vec3 origin = a_origin.xyz, across = a_across.xyz, down = a_down.xyz;
#if defined(TILES)
    v_position = (u_model * vec4(origin + across * corner.x + down * corner.y, 1.0)).xyz;
    origin = u_model[3].xyz;
    across = mat3(u_model) * across;
    down = mat3(u_model) * down;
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
#if defined(RELIEF) || defined(OWN_SHADER)
    v_across = across / max(length(across), 1e-20);
    v_down = down / max(length(down), 1e-20);
#endif
#ifdef SHADOWS_2D
    vec2 stored = vec2(v_stored.zw) / 2.0;
    vec2 middle = origin.xy + mat2(across.xy, down.xy) * (whole.xy + stored);
    vec2 reach = abs(across.xy) * stored.x + abs(down.xy) * stored.y;
    v_shadow_box = a_style.w > 1.0 ? vec4(middle - reach, middle + reach) : vec4(-1e9);
    v_slides = length(a_follow);
#endif
#ifdef DISPLACE
    v_position = displace(v_position, towards_eye(v_position), corner);
#endif
    gl_Position = u_view_projection * vec4(v_position, 1.0);
    if (u_pixel_exact) {
        gl_Position.xy += pixel_snap(origin);
    }
#ifdef POINTS
    cover_with_point(across, down, whole.zw);
#endif
#ifdef BACKGROUND
    gl_Position.z = gl_Position.w;
#endif
}
#else
out vec4 o_color;

Cell shown_cell;
float shown_level;

// With opacity multiplied in.
vec4 sheet_texel(vec2 pixel) {
    vec4 texel = cell_color(shown_cell, pixel, shown_level);
#ifdef CUTOUT
    // Thin parts would fade below the threshold as they shrink.
    texel = texel.a * (1.0 + 0.25 * shown_level) < 0.5 ? vec4(0.0) : texel / texel.a;
#endif
    return texel;
}

// Tinted, with opacity apart.
vec4 tinted_texel(vec4 texel) {
    vec4 color = vec4(texel.rgb / max(texel.a, 1e-6), texel.a) * v_color;
#ifdef DECODE
    color.rgb = from_srgb(color.rgb);
#endif
    return color;
}

#ifdef OWN_SHADER
// The frame's tinted colour and opacity, from [0, 0] at its top left to [1, 1]. It is clear beyond that.
vec4 sprite_color(vec2 uv) {
    return uv == clamp(uv, 0.0, 1.0) ? tinted_texel(sheet_texel(uv * sprite_size())) : vec4(0.0);
}

uniform sampler2D u_texture;
#endif

#ifdef NORMAL_MAP
uniform sampler2D u_normal_map;
uniform sampler2D u_normal_mipmaps;

vec3 mapped_normal(vec2 pixel, vec3 facing) {
    vec4 texel = cell_enlarged(u_normal_map, shown_cell, pixel);
#ifdef MIPMAPS
    if (shown_level > 0.0) {
        texel = mix(texel, cell_reduced(u_normal_mipmaps, shown_cell, pixel, max(shown_level, 1.0)), min(shown_level, 1.0));
    }
#endif
    // Where the map is clear, the picture is flat.
    vec3 bump = texel.rgb * 2.0 - texel.a;
    return normalize(bump.x * v_across - bump.y * v_down + facing * max(bump.z, 0.01));
}
#endif

void main() {
#ifdef POINTS
    v_pixel = mat2(v_from_window) * (gl_FragCoord.xy - v_window_corner);
#endif
    shown_cell = Cell(v_stored.xy, v_stored.zw, v_whole.xy, v_whole.zw, v_flags.x > 0);
    shown_level = cell_level(shown_cell, v_pixel);
    vec2 pixel = v_pixel;
#ifdef REPEAT
    // The half keeps the division away from the edges between copies.
    pixel = mod(floor(pixel + 0.002) + 0.5, vec2(v_whole.zw));
#endif
    vec4 texel = sheet_texel(pixel);
#ifdef POINTS
    // Blending nothing is quicker than discarding.
    vec2 inset = min(pixel + 0.002, v_size - 0.002 - pixel);
    texel *= step(0.0, min(inset.x, inset.y));
#endif
#if !defined(SURFACE) && !defined(POINTS)
    if (texel.a == 0.0) {
        discard;
    }
#endif
    vec4 tinted = tinted_texel(texel);
    vec3 facing = towards_eye(v_position);
#ifdef RELIEF
    vec3 plane = cross(v_down, v_across);
    facing = normalize(dot(plane, facing) < 0.0 ? -plane : plane);
#endif
    Surface s = Surface(v_position, facing, pixel / vec2(v_whole.zw), tinted.rgb, tinted.a, 0.0, 1.0, 1.0, vec3(0.0));
#ifdef NORMAL_MAP
    s.normal = mapped_normal(pixel, facing);
#endif
#ifdef SURFACE
    surface(s);
    s.color = clamp(s.color, 0.0, 1000.0);
    s.emission = clamp(s.emission, 0.0, 1000.0);
    s.alpha = clamp(s.alpha, 0.0, 1.0);
#endif
    vec3 color = s.color + s.emission;
    float opacity = s.alpha, tone_mapped = 0.0;
#ifdef LIT
#ifdef SHADOWS_2D
    own_shadow_box = v_shadow_box;
    takes_shadows_2d = v_slides == 0.0;
#endif
    if (v_flags.y > 0) {
        color = shade(s, facing);
        tone_mapped = 1.0;
    }
#endif
#if defined(NO_FOG) && !(defined(SURFACE) || defined(LIT) || defined(DECODE) || defined(ENCODE) || defined(SOLID) || defined(BLEND_MODE))
    o_color = texel * vec4(v_color.rgb, 1.0) * v_color.a;
#elif defined(ON_SCREEN)
    o_color = vec4(for_target(color), 1.0) * opacity;
#elif defined(SOLID)
    o_color = vec4(for_target(fogged(color, v_position)), tone_mapped);
#elif defined(BLEND_MODE)
    o_color = vec4(blend_with_backdrop(for_target(fogged(color, v_position)), texel.a), 1.0) * opacity;
#else
    o_color = through_fog(color, opacity, v_position);
#endif
}
#endif
