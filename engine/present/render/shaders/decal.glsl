// Turns `mesh.glsl` from shading a box to shading the solid surface within it.

flat varying vec3 v_decal_centre; // from the eye
flat varying vec3 v_decal_x;      // each axis, over the square of the box's side
flat varying vec3 v_decal_y;
flat varying vec3 v_decal_z;

#ifdef VERTEX

void place_decal(mat4x3 model) {
    v_decal_centre = model[3] - u_eye;
    v_decal_x = model[0] / dot(model[0], model[0]);
    v_decal_y = model[1] / dot(model[1], model[1]);
    v_decal_z = model[2] / dot(model[2], model[2]);
}

#else

#include "depth_surface.glsl"

vec3 decal_position, decal_normal;
vec2 decal_uv;
#define v_position decal_position
#define v_normal decal_normal
#define v_uv decal_uv

// Returns how much of the decal is there. It fades towards the box's ends, and where it would be smeared.
float project_decal() {
    vec3 offset = solid_offset(gl_FragCoord.xy);
    vec3 within = (offset - v_decal_centre) * mat3(v_decal_x, v_decal_y, v_decal_z);
    decal_normal = solid_normal(gl_FragCoord.xy, offset);
    // The depth may be that of another part of the pixel, and a point under the surface is in its shadow.
    decal_position = u_eye + offset + decal_normal * solid_pixel_size(offset) * 0.5;
    decal_uv = vec2(0.5 + within.x, 0.5 - within.y);
    float facing = smoothstep(0.15, 0.35, dot(decal_normal, normalize(v_decal_z)));
    return step(max(abs(within.x), abs(within.y)), 0.5) * (1.0 - smoothstep(0.4, 0.5, abs(within.z))) * facing;
}

#endif
