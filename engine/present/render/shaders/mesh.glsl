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
#ifdef FADED
flat varying float v_opacity;
#endif
#ifdef VERTEX_TANGENTS
varying vec4 v_tangent;
#endif
#if defined(PEELED) || defined(PEELING)
varying vec2 v_clip_depth;
#endif
#ifdef SLOT_UVS
varying vec4 v_uvs_1_2;
varying vec4 v_uvs_3_4;
#endif
#ifdef NO_SELF_SHADOW
flat varying vec3 v_box_min;
flat varying vec3 v_box_max;
#endif
#ifdef DECAL
#include "decal.glsl"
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
layout(location = 10) in vec4 i_glow; // w is the first row of the instance's pose
layout(location = 11) in vec4 a_tangent;
layout(location = 12) in vec4 a_uvs_1_2;
layout(location = 13) in vec4 a_uvs_3_4;

// The depth pass and the lit pass must agree to the last bit.
invariant gl_Position;

uniform vec3 u_box_centre;
uniform vec3 u_box_half;
uniform bool u_flattens; // what is nearer than the near plane is moved onto it

#include "deform.glsl"

// The cofactors turn normals rightly under any scale, and need no inverse.
vec3 turn_normal(mat4x3 m, vec3 normal) {
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return cofactors * normal * (dot(cofactors[0], m[0]) < 0.0 ? -1.0 : 1.0);
}

void main() {
    vec3 position = a_position;
    vec3 normal = a_normal;
    vec3 tangent = a_tangent.xyz;
    vec4 color = a_color;
    v_uv = a_uv;
    int pose_row = int(i_glow.w);
#ifdef MORPHED
    pose_row = apply_morphs(pose_row, position, normal, tangent, color, v_uv);
#endif
#ifdef SKINNED
    mat4x3 skin = joint(pose_row, a_joints, a_weights);
#ifdef MORE_JOINTS
    skin += joints_after_four(pose_row);
#endif
    position = skin * vec4(position, 1.0);
    normal = turn_normal(skin, normal);
    tangent = mat3(skin) * tangent;
#endif
    mat4x3 model = from_rows(i_row_x, i_row_y, i_row_z);
    v_position = model * vec4(position, 1.0);
    v_normal = turn_normal(model, normal);
    v_normal /= max(length(v_normal), 1e-30);
#ifdef DISPLACE
    v_position = displace(v_position, v_normal, v_uv);
#endif
#ifdef VERTEX_TANGENTS
    float mirroring = determinant(mat3(model));
#ifdef SKINNED
    mirroring *= determinant(mat3(skin));
#endif
    tangent = mat3(model) * tangent;
    v_tangent = vec4(tangent / max(length(tangent), 1e-30), mirroring < 0.0 ? -a_tangent.w : a_tangent.w);
#endif
#ifdef SLOT_UVS
    v_uvs_1_2 = a_uvs_1_2;
    v_uvs_3_4 = a_uvs_3_4;
#endif
    v_color = color * i_tint;
#ifdef CUTOUT
    // A cut-out keeps its shape as it fades.
    v_color.a = color.a;
#endif
#ifdef FADED
    v_opacity = i_tint.a;
#endif
    v_glow = i_glow.rgb;
#ifdef DECAL
    place_decal(model);
#endif
#ifdef NO_SELF_SHADOW
    vec3 centre = model * vec4(u_box_centre, 1.0);
    vec3 reach = mat3(abs(model[0]), abs(model[1]), abs(model[2])) * u_box_half;
    v_box_min = centre - reach;
    v_box_max = centre + reach;
#endif
    gl_Position = u_view_projection * vec4(v_position, 1.0);
#ifdef NO_DEPTH_CLAMP
    if (u_flattens) gl_Position.z = max(gl_Position.z, -gl_Position.w);
#endif
#if defined(PEELED) || defined(PEELING)
    v_clip_depth = gl_Position.zw;
#endif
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
uniform float u_back_relief;
uniform float u_occlusion_strength;
uniform bool u_world_uv;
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

#ifdef SLOT_UVS
uniform vec4 u_slot_uvs[10]; // two rows of each slot's transform; w is its set of coordinates

vec2 uv_of_slot(int slot, vec2 first) {
    vec4 across = u_slot_uvs[slot * 2], down = u_slot_uvs[slot * 2 + 1];
    vec2 sets[5] = vec2[](first, v_uvs_1_2.xy, v_uvs_1_2.zw, v_uvs_3_4.xy, v_uvs_3_4.zw);
    vec3 uv = vec3(sets[int(across.w)], 1.0);
    return vec2(dot(across.xyz, uv), dot(down.xyz, uv));
}
#define UV_OF_SLOT(slot) uv_of_slot(slot, mesh_uv)
#else
#define UV_OF_SLOT(slot) uv
#endif

#if defined(PEELED) || defined(PEELING)
// With antialiasing, some drivers give gl_FragCoord.z for one sample, and not for the pixel's centre.
float centre_depth() {
    return v_clip_depth.x / v_clip_depth.y * 0.5 + 0.5;
}
#endif

#ifdef PEELED
uniform sampler2D u_peel_near;
uniform sampler2D u_peel_far;
uniform vec2 u_peel_ends; // whether the slice has a near end, and a far one

// Each end is moved back by a few steps of the depth buffer, so that a surface is in the slice that its own depth ends.
bool outside_peeled_slice() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float depth = centre_depth() - 2.5e-7;
    return u_peel_ends.x > 0.0 && depth <= texelFetch(u_peel_near, pixel, 0).r
        || u_peel_ends.y > 0.0 && depth > texelFetch(u_peel_far, pixel, 0).r;
}
#endif

vec3 bumped(vec3 normal, vec2 uv) {
#ifdef VERTEX_TANGENTS
    vec3 tangent = v_tangent.xyz - normal * dot(normal, v_tangent.xyz);
    vec3 down = cross(tangent, normal) * (gl_FrontFacing == (v_tangent.w >= 0.0) ? 1.0 : -1.0);
#else
    // The tangents come from how position and uv change across the screen, so meshes need none, mirrored or not.
    vec3 across = cross(dFdy(v_position), normal);
    vec3 along = cross(normal, dFdx(v_position));
    float handedness = sign(dot(dFdx(v_position), across));
    vec3 tangent = (across * dFdx(uv.x) + along * dFdy(uv.x)) * handedness;
    vec3 down = (across * dFdx(uv.y) + along * dFdy(uv.y)) * handedness;
#endif
    vec3 bump = texture(u_normal_map, uv).xyz * 2.0 - 1.0;
    vec3 tilt = bump.x * tangent / max(length(tangent), 1e-20) - bump.y * down / max(length(down), 1e-20);
    return normalize(tilt * u_normal_strength * (gl_FrontFacing ? 1.0 : u_back_relief) + normal * max(bump.z, 0.01));
}

void main() {
#ifdef DECAL
    float coverage = project_decal();
#endif
#ifdef FACE_NORMALS
    vec3 normal = normalize(cross(normalize(dFdx(v_position)), normalize(dFdy(v_position))));
    normal *= dot(normal, towards_eye(v_position)) < 0.0 ? -1.0 : 1.0;
#else
    vec3 normal = normalize(v_normal) * (gl_FrontFacing ? 1.0 : -1.0);
#endif
    vec2 mesh_uv = u_world_uv ? world_uv(v_position, normal) : v_uv;
    vec2 uv = (u_uv_transform * vec3(mesh_uv, 1.0)).xy;
    vec4 color = u_color;
#ifdef TEXTURE
    color *= texture(u_texture, UV_OF_SLOT(0));
#endif
    Surface s = Surface(
        v_position, normal, uv, color.rgb * v_color.rgb, color.a, u_metal_roughness.x, u_metal_roughness.y, 1.0, u_emission
    );
#ifdef NORMAL_MAP
    s.normal = bumped(normal, UV_OF_SLOT(1));
#endif
#ifdef EMISSION_MAP
    s.emission *= texture(u_emission_map, UV_OF_SLOT(2)).rgb;
#endif
#ifdef METAL_ROUGHNESS_MAP
    vec4 packed_factors = texture(u_metal_roughness_map, UV_OF_SLOT(3));
    s.metal *= packed_factors.b;
    s.roughness *= packed_factors.g;
#endif
#ifdef OCCLUSION_MAP
    s.occlusion = mix(1.0, texture(u_occlusion_map, UV_OF_SLOT(4)).r, u_occlusion_strength);
#endif
    s.emission += s.color * v_glow;
#ifdef SURFACE
    surface(s);
#endif
#ifdef CUTOUT
    if (s.alpha * v_color.a < u_cutoff) {
        discard;
    }
#endif
#ifdef DECAL
    s.alpha *= coverage;
    if (!(s.alpha > 0.0)) {
        discard;
    }
#endif
#ifdef SKIP_CLEAR
    // What cannot be seen must not use up a layer.
    if (s.alpha * v_color.a < 0.002) {
        discard;
    }
#endif
#ifdef PEELED
    if (outside_peeled_slice()) {
        discard;
    }
#endif
#ifdef PEELING
    gl_FragDepth = centre_depth();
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
#elif defined(BLENDED) || defined(DECAL)
    o_color = vec4(fogged(light, v_position), 1.0) * clamp(s.alpha * v_color.a, 0.0, 1.0);
#elif defined(FADED)
    o_color = vec4(fogged(light, v_position), 1.0) * v_opacity;
#else
    o_color = vec4(fogged(light, v_position), 1.0);
#endif
#endif
}

#endif
