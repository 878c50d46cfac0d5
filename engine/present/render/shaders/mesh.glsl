// Meshes and models, in every pass: lit, unlit, and with DEPTH_ONLY into shadow maps.

#include "surface.glsl"

// A material's own shader may define these two.
void surface(inout Surface s);
vec3 displace(vec3 position, vec3 normal, vec2 uv);

varying vec3 v_position;
varying vec3 v_normal;
varying vec2 v_uv;
varying vec4 v_color;
flat varying vec3 v_glow;
#ifdef NO_SELF_SHADOW
flat varying vec3 v_box_min;
flat varying vec3 v_box_max;
#endif

#ifdef VERTEX

layout(location = 0) in vec3 a_position;
layout(location = 1) in vec3 a_normal;
layout(location = 2) in vec2 a_uv;
layout(location = 3) in vec4 a_color;
layout(location = 4) in vec4 a_joints;
layout(location = 5) in vec4 a_weights;
layout(location = 6) in vec4 i_row_x;
layout(location = 7) in vec4 i_row_y;
layout(location = 8) in vec4 i_row_z;
layout(location = 9) in vec4 i_tint;
layout(location = 10) in vec4 i_glow; // w is the instance's first joint

// The depth pass and the lit pass must agree to the last bit.
invariant gl_Position;

uniform vec3 u_box_centre;
uniform vec3 u_box_half;
uniform sampler2D u_joints;

mat4x3 from_rows(vec4 x, vec4 y, vec4 z) {
    return transpose(mat3x4(x, y, z));
}

mat4x3 joint(float index) {
    int first = int(i_glow.w + index) * 3;
    return from_rows(
        texelFetch(u_joints, table_texel(first), 0),
        texelFetch(u_joints, table_texel(first + 1), 0),
        texelFetch(u_joints, table_texel(first + 2), 0)
    );
}

// The cofactors turn normals rightly under any scale, and need no inverse.
vec3 turn_normal(mat4x3 m, vec3 normal) {
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return cofactors * normal * (dot(cofactors[0], m[0]) < 0.0 ? -1.0 : 1.0);
}

void main() {
    vec3 position = a_position;
    vec3 normal = a_normal;
#ifdef SKINNED
    mat4x3 skin = joint(a_joints.x) * a_weights.x + joint(a_joints.y) * a_weights.y
        + joint(a_joints.z) * a_weights.z + joint(a_joints.w) * a_weights.w;
    position = skin * vec4(position, 1.0);
    normal = turn_normal(skin, normal);
#endif
    mat4x3 model = from_rows(i_row_x, i_row_y, i_row_z);
    v_position = model * vec4(position, 1.0);
    v_normal = turn_normal(model, normal);
    v_normal /= max(length(v_normal), 1e-30);
#ifdef DISPLACE
    v_position = displace(v_position, v_normal, a_uv);
#endif
    v_uv = a_uv;
    v_color = a_color * i_tint;
    v_glow = i_glow.rgb;
#ifdef NO_SELF_SHADOW
    vec3 centre = model * vec4(u_box_centre, 1.0);
    vec3 reach = mat3(abs(model[0]), abs(model[1]), abs(model[2])) * u_box_half;
    v_box_min = centre - reach;
    v_box_max = centre + reach;
#endif
    gl_Position = u_view_projection * vec4(v_position, 1.0);
    gl_PointSize = 3.0;
}

#else

#include "fog.glsl"
#ifdef LIT
#include "lighting.glsl"
#endif

uniform vec4 u_color;
uniform vec3 u_emission;
uniform vec2 u_metal_roughness;
uniform float u_cutoff;
uniform float u_normal_strength;
uniform mat3 u_uv_transform;
uniform sampler2D u_texture;
uniform sampler2D u_normal_map;
uniform sampler2D u_emission_map;
uniform sampler2D u_metal_roughness_map;
uniform sampler2D u_occlusion_map;

out vec4 o_color;

// The world seen along the axis that a surface faces most, upright on walls.
vec2 world_uv(vec3 p, vec3 normal) {
    vec3 size = abs(normal);
    if (size.y >= max(size.x, size.z)) {
        return vec2(p.x, p.z * sign(normal.y));
    }
    return vec2(size.x > size.z ? -p.z * sign(normal.x) : p.x * sign(normal.z), -p.y);
}

// Finds the tangents from how position and uv change across the screen, so meshes need none, mirrored or not.
vec3 bumped(vec3 normal, vec2 uv) {
    vec3 across = cross(dFdy(v_position), normal);
    vec3 along = cross(normal, dFdx(v_position));
    float handedness = sign(dot(dFdx(v_position), across));
    vec3 tangent = (across * dFdx(uv.x) + along * dFdy(uv.x)) * handedness;
    vec3 down = (across * dFdx(uv.y) + along * dFdy(uv.y)) * handedness;
    vec3 bump = texture(u_normal_map, uv).xyz * 2.0 - 1.0;
    vec3 tilt = bump.x * tangent / max(length(tangent), 1e-20) - bump.y * down / max(length(down), 1e-20);
    return normalize(tilt * u_normal_strength + normal * max(bump.z, 0.01));
}

void main() {
    vec3 normal = normalize(v_normal) * (gl_FrontFacing ? 1.0 : -1.0);
#ifdef WORLD_UV
    vec2 uv = (u_uv_transform * vec3(world_uv(v_position, normal), 1.0)).xy;
#else
    vec2 uv = (u_uv_transform * vec3(v_uv, 1.0)).xy;
#endif
    vec4 color = u_color;
#ifdef TEXTURE
    color *= texture(u_texture, uv);
#endif
    Surface s = Surface(
        v_position, normal, uv, color.rgb * v_color.rgb, color.a, u_metal_roughness.x, u_metal_roughness.y, 1.0, u_emission
    );
#ifdef NORMAL_MAP
    s.normal = bumped(normal, uv);
#endif
#ifdef EMISSION_MAP
    s.emission *= texture(u_emission_map, uv).rgb;
#endif
#ifdef METAL_ROUGHNESS_MAP
    vec4 packed_factors = texture(u_metal_roughness_map, uv);
    s.metal *= packed_factors.b;
    s.roughness *= packed_factors.g;
#endif
#ifdef OCCLUSION_MAP
    s.occlusion = texture(u_occlusion_map, uv).r;
#endif
    s.emission += s.color * v_glow;
#ifdef SURFACE
    surface(s);
#endif
#ifdef CUTOUT
    if (s.alpha < u_cutoff) {
        discard;
    }
#endif
#ifndef DEPTH_ONLY
#ifdef LIT
    vec3 light = shade(s, normal);
#else
    vec3 light = s.color + s.emission;
#endif
    // The limit keeps a half float finite, and with it the bloom.
    light = clamp(light, 0.0, 1000.0);
#if defined(ADDITIVE)
    o_color = vec4(light * (1.0 - fog_amount(v_position)) * s.alpha * v_color.a, 0.0);
#elif defined(BLENDED)
    o_color = vec4(fogged(light, v_position), 1.0) * clamp(s.alpha * v_color.a, 0.0, 1.0);
#elif defined(FADED)
    o_color = vec4(fogged(light, v_position), 1.0) * v_color.a;
#else
    o_color = vec4(fogged(light, v_position), 1.0);
#endif
#endif
}

#endif
