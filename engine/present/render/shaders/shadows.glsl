// Shadow lookups. Each returns how much light arrives, from 0 to 1.

uniform vec3 u_shadow_color;
uniform vec2 u_shadow_fade; // metres from the camera: start, end

vec3 shadow_tint(float lit, float strength, vec3 position) {
    float fade = smoothstep(u_shadow_fade.x, u_shadow_fade.y, distance(position, u_eye));
    return mix(vec3(1.0), u_shadow_color, (1.0 - lit) * strength * (1.0 - fade));
}

#ifdef STENCIL_SHADOWS

uniform sampler2DArray u_shadow_masks;

float shadow_mask(float layer) {
    return texelFetch(u_shadow_masks, ivec3(gl_FragCoord.xy, layer), 0).r;
}

#else

float shadow_mask(float layer) {
    return 1.0;
}

#endif

// Stencil shadows come with maps where some casters have no fixed outline.
#if defined(STENCIL_SHADOWS) && !defined(SHADOW_TAPS)
#define MASKS_ONLY

float local_light_shadow(int light_index, vec3 position, vec3 normal) {
    return shadow_mask(local_light_texel(light_index, 5).w);
}

#else

#ifndef SHADOW_TAPS
#define SHADOW_TAPS 1
#endif

uniform sampler2DArrayShadow u_shadow_maps;
uniform float u_shadow_texel;   // 1 / resolution
uniform float u_shadow_blur;    // radius in texels
uniform float u_shadow_offset;  // texels

// `place` is u, v and depth. A negative layer is a map with nothing in it.
// SHADOW_TAPS are spread over the blur. Only at an edge are as many taken again, on the opposite sides.
float soft_shadow(vec3 place, float layer) {
    const mat2 GOLDEN_TURN = mat2(-0.7373689, 0.6754903, -0.6754903, -0.7373689);
    float radius = u_shadow_blur * u_shadow_texel, lit = 0.0, share = 1.0;
    bool again = true;
    do {
        vec2 spoke = vec2(inversesqrt(float(SHADOW_TAPS)), 0.0);
        float sum = 0.0;
        for (int tap = 0; tap < SHADOW_TAPS; tap++) {
            sum += texture(u_shadow_maps, vec4(place.xy + spoke * sqrt(float(tap) + 0.5) * radius, layer, place.z));
            spoke = GOLDEN_TURN * spoke;
        }
        lit = mix(lit, sum / float(SHADOW_TAPS), share);
        share = again && layer >= 0.0 ? min(4.0 * min(lit, 1.0 - lit), 0.5) : 0.0;
        again = false;
        radius = -radius;
    } while (share > 1e-3);
    return layer < 0.0 ? 1.0 : lit;
}

// A surface would shadow itself wherever the blur reads a texel that lies uphill of it. Lifting the point off the
// surface by just the height of that hill avoids it, and unlike a push towards the light keeps shadows at their feet.
vec3 lifted(vec3 position, vec3 normal, vec3 to_light, float texel_size) {
    float slope = length(cross(normal, to_light));
    return position + (normal * slope * (u_shadow_blur + 1.5) + to_light * 0.5) * texel_size * u_shadow_offset;
}

// Where a point in a light's own axes falls in its shadow maps: u, v, depth and face.
vec4 local_light_shadow_place(vec3 p, vec4 lens) {
    int face = 0;
    if (lens.w > 0.5) {
        // The faces of `CUBE_FACES` in shadow/maps.rs.
        vec3 size = abs(p);
        if (size.z >= max(size.x, size.y)) {
            face = p.z < 0.0 ? 0 : 1;
            p = vec3(-sign(p.z) * p.x, p.y, -size.z);
        } else if (size.x >= size.y) {
            face = p.x < 0.0 ? 2 : 3;
            p = vec3(sign(p.x) * p.z, p.y, -size.x);
        } else {
            face = p.y < 0.0 ? 4 : 5;
            p = vec3(p.x, sign(p.y) * p.z, -size.y);
        }
    }
    float depth = max(-p.z, lens.y);
    vec2 uv = p.xy * lens.x / depth * 0.5 + 0.5;
    return vec4(uv, lens.z * (depth - lens.y) / (depth * (lens.z - lens.y)), face);
}

float local_light_shadow(int light_index, vec3 position, vec3 normal) {
    vec3 origin = local_light_texel(light_index, 5).xyz;
    vec4 lens = local_light_texel(light_index, 7); // 1 / tan of half the field, near, far, whether it is a cube
    float reach = distance(origin, position);
    position = lifted(position, normal, (origin - position) / reach, 2.0 * reach * u_shadow_texel / lens.x);
    vec4 place = local_light_shadow_place(rotate(local_light_texel(light_index, 6), position - origin), lens);
    int face = int(place.w);
    return soft_shadow(place.xyz, local_light_texel(light_index, 8 + (face >> 2))[face & 3])
        * shadow_mask(local_light_texel(light_index, 5).w);
}

#endif
