// Lights a surface, in a fragment shader. The renderer defines SUNS, SHADOWED_SUNS, LOCAL_LIGHTS,
// SHADOWED_LOCAL_LIGHTS, STENCIL_SHADOWS, SHADOW_TAPS and SHIMMER to fit the view, so that a scene pays only for what
// it uses.

#ifndef SHADOWED_SUNS
#define SHADOWED_SUNS 0
#endif

#include "surface.glsl"
#include "local_lights.glsl"
#include "shadows.glsl"

uniform vec3 u_ambient_sky;
uniform vec3 u_ambient_ground;
#ifdef OWN_REFLECTANCE
uniform vec3 u_own_reflectance;
#endif

// A surface in the form that each light needs, and the light that has reached it so far.
struct Shading {
    vec3 position;
    vec3 normal;
    vec3 flat_normal;
    vec3 to_eye;
    vec3 reflectance;
    float roughness;
    float facing;
    float shimmer;
    vec3 diffuse;
    vec3 specular;
};

// GGX, scaled so that a light of brightness 1 shows a matte surface that faces it in its own colour.
void add_light(inout Shading s, vec3 to_light, vec3 diffuse, vec3 specular) {
#if defined(SCATTERING) && defined(RELIEF)
    // A flat part is as bright as with no normal map. The light is taken to stand well off the picture, on its side.
    float height = dot(to_light, s.flat_normal);
    vec3 raised = to_light + s.flat_normal * (max(abs(height), 0.6) - height);
    s.diffuse += diffuse * max(dot(s.normal, raised), 0.0) / dot(s.flat_normal, raised);
#elif defined(SCATTERING)
    s.diffuse += diffuse;
#else
    float lit = max(dot(s.normal, to_light), 0.0);
    vec3 halfway = normalize(to_light + s.to_eye + 1e-6);
    float aligned = max(dot(s.normal, halfway), 0.0);
    float spread = s.roughness / (aligned * aligned * (s.roughness * s.roughness - 1.0) + 1.0);
    float visible = 0.5 / mix(2.0 * lit * s.facing, lit + s.facing, s.roughness);
    float grazing = 1.0 - max(dot(to_light, halfway), 0.0);
    float fresnel = grazing * grazing * grazing * grazing * grazing * (1.0 - s.roughness);
    s.diffuse += diffuse * lit;
    s.specular += specular * mix(s.reflectance, vec3(1.0), fresnel) * (min(spread * spread * visible, 60.0) * lit);
#endif
}

// Where shadows are looked up for a light. Without self-shadowing, that is where the ray leaves the thing's own box.
vec3 shadow_point(vec3 position, vec3 to_light) {
#ifdef NO_SELF_SHADOW
    vec3 exits = abs((mix(v_box_min, v_box_max, step(0.0, to_light)) - position) / (abs(to_light) + 1e-6));
    return position + to_light * min(exits.x, min(exits.y, exits.z));
#else
    return position;
#endif
}

#ifdef SHIMMER
// Animated water caustics, averaging about 1.
float caustics(vec3 position) {
    vec2 p = (position.xz + position.y * vec2(0.7, -0.6)) * 2.6;
    float net = 0.0;
    for (int ripple = 0; ripple < 3; ripple++) {
        p += 0.55 * sin(p.yx * 1.3 + u_time * vec2(1.1, 0.8) + float(ripple) * 2.1);
        net += pow(max(1.0 - abs(sin(p.x) + sin(p.y)) * 0.5, 0.0), 9.0);
        p = mat2(0.8, 0.6, -0.6, 0.8) * p * 1.15;
    }
    return 0.35 + 0.75 * net * net;
}
#endif

#if SUNS > 0
uniform vec4 u_sun_direction[SUNS]; // towards the sun; w is the shimmer
uniform vec4 u_sun_diffuse[SUNS];
uniform vec4 u_sun_specular[SUNS];  // w is the strength of its shadows
#endif

#if SHADOWED_SUNS > 0
uniform vec4 u_sun_rotation[SHADOWED_SUNS];
uniform vec4 u_sun_layers[SHADOWED_SUNS];
uniform vec4 u_sun_masks[SHADOWED_SUNS];
uniform vec4 u_sun_cascades[SHADOWED_SUNS * 4]; // centre in the sun's axes, half size

float sun_shadow(int sun, vec3 position, vec3 normal) {
#ifdef MASKS_ONLY
    return shadow_mask(u_sun_masks[sun].x);
#else
    vec3 p = rotate(u_sun_rotation[sun], position);
    // The finest cascade that holds the point. Dithering its border hides the step to the next.
    float border = 1.0 - 4.0 * (u_shadow_blur + 2.0) * u_shadow_texel - 0.08 * dither(gl_FragCoord.xy);
    vec4 cascade = vec4(0.0, 0.0, 0.0, 1.0);
    float layer = -1.0;
    for (int index = 3; index >= 0; index--) {
        vec4 candidate = u_sun_cascades[sun * 4 + index];
        if (peak(abs(p - candidate.xyz)) < candidate.w * border) {
            cascade = candidate;
            layer = u_sun_layers[sun][index];
        }
    }
    p = lifted(p, rotate(u_sun_rotation[sun], normal), vec3(0.0, 0.0, 1.0), 2.0 * cascade.w * u_shadow_texel);
    return soft_shadow((p - cascade.xyz) / cascade.w * vec3(0.5, 0.5, -0.5) + 0.5, layer) * shadow_mask(u_sun_masks[sun].x);
#endif
}
#endif

#ifdef LOCAL_LIGHTS
uniform usampler2D u_clusters; // see lighting/clusters.rs
uniform vec3 u_cluster_grid;
uniform vec2 u_cluster_slicing; // scale and bias from log2 of depth to slice

int cluster_entry(int index) {
    return int(texelFetch(u_clusters, table_texel(index), 0).r);
}

void add_local_light(inout Shading s, int light_index, bool shadowed) {
    vec4 place = local_light_texel(light_index, 0);
    vec4 diffuse = local_light_texel(light_index, 1);
    vec4 specular = local_light_texel(light_index, 2);
    vec3 attenuation = local_light_texel(light_index, 3).xyz;
    float reach = max(distance(place.xyz, s.position), 1e-4);
    vec3 to_light = (place.xyz - s.position) / reach;
    float amount = 1.0 / max(dot(attenuation, vec3(1.0, reach, reach * reach)), 1e-3);
    amount *= 1.0 - smoothstep(0.5, 1.0, reach / place.w);
    amount *= cone_falloff(local_light_texel(light_index, 4), -to_light) * mix(1.0, s.shimmer, diffuse.w);
    vec3 arriving = vec3(amount);
#ifdef SHADOWS_2D
    if (amount > 0.0) {
        arriving *= mix(u_shadow_color, vec3(1.0), shadow_2d(light_index, s.position));
    }
#endif
#ifdef SHADOWED_LOCAL_LIGHTS
    if (shadowed && amount > 0.0) {
        float lit = local_light_shadow(light_index, shadow_point(s.position, to_light), s.flat_normal);
        arriving *= shadow_tint(lit, specular.w, s.position);
    }
#endif
    add_light(s, to_light, diffuse.rgb * arriving, specular.rgb * arriving);
}

void add_local_lights(inout Shading s) {
    vec2 tile = (gl_FragCoord.xy - u_viewport.xy) / u_viewport.zw * u_cluster_grid.xy;
    float slice = log2(max(view_depth(s.position), 1e-3)) * u_cluster_slicing.x + u_cluster_slicing.y;
    ivec3 cell = ivec3(clamp(vec3(tile, slice), vec3(0.0), u_cluster_grid - 1.0));
    int cluster = (cell.z * int(u_cluster_grid.y) + cell.y) * int(u_cluster_grid.x) + cell.x;
    int entry = cluster_entry(cluster * 2);
    int plain = cluster_entry(cluster * 2 + 1);
    int end = cluster_entry(cluster * 2 + 2);
    // Where the CPU draws, a loop that tests at its top runs its body once more than it needs to.
#ifdef SHADOWED_LOCAL_LIGHTS
    if (entry < plain) {
        do {
            add_local_light(s, cluster_entry(entry), true);
        } while (++entry < plain);
    }
#endif
    if (entry < end) {
        do {
            add_local_light(s, cluster_entry(entry), false);
        } while (++entry < end);
    }
}
#endif

float ambient_height(vec3 direction) {
    return clamp(direction.y * 0.5 + 0.5, 0.0, 1.0);
}

vec3 ambient_from(vec3 direction) {
    return mix(u_ambient_ground, u_ambient_sky, ambient_height(direction));
}

// The smoother the surface, the sharper the horizon that it reflects.
vec3 ambient_reflection(vec3 mirrored, float roughness) {
    return ambient_from(mirrored / max(roughness, 0.08));
}

#ifdef ENVIRONMENT
#include "environment.glsl"
#endif

#ifdef SCREEN_OCCLUSION
uniform sampler2D u_screen_occlusion;
uniform float u_direct_occlusion;
#endif

// The light that leaves a surface for the eye. `flat_normal` is its normal before any normal map.
// With SCATTERING defined it takes light from all sides alike, as smoke does.
vec3 shade(Surface surface, vec3 flat_normal) {
    Shading s;
    s.position = surface.position;
    s.normal = surface.normal;
    s.flat_normal = flat_normal;
    s.to_eye = towards_eye(surface.position);
#ifdef OWN_REFLECTANCE
    s.reflectance = mix(u_own_reflectance, surface.color, surface.metal);
#else
    s.reflectance = mix(vec3(0.04), surface.color, surface.metal);
#endif
    s.roughness = max(surface.roughness * surface.roughness, 0.01);
    s.facing = max(dot(s.normal, s.to_eye), 0.02);
    s.shimmer = 1.0;
#ifdef SHIMMER
    s.shimmer = caustics(s.position);
#endif
    vec3 mirrored = reflect(-s.to_eye, s.normal);
    s.diffuse = ambient_from(s.normal);
    s.specular = ambient_reflection(mirrored, surface.roughness);
#ifdef ENVIRONMENT
    add_environment(surface, flat_normal, mirrored, s.diffuse, s.specular);
#endif
#ifdef SCREEN_OCCLUSION
    // All light is darkened by `direct` at the end, and the ambient light by the rest here.
    float open = texelFetch(u_screen_occlusion, ivec2(gl_FragCoord.xy), 0).r;
    float direct = max(mix(1.0, open, u_direct_occlusion), 1e-3);
    surface.occlusion *= open / direct;
#endif
    s.diffuse *= surface.occlusion;
#ifdef SCATTERING
    s.specular = vec3(0.0);
#else
    float rim = pow(1.0 - min(s.facing, 1.0), 5.0);
    vec3 reflected = s.reflectance * max(surface.metal, 1.0 - s.roughness) + rim * pow(1.0 - min(s.roughness, 0.999), 4.0);
    s.specular *= min(reflected, 1.0) * surface.occlusion;
#endif

#if SUNS > 0
    for (int sun = 0; sun < SUNS; sun++) {
        vec3 to_light = u_sun_direction[sun].xyz;
        vec3 arriving = vec3(mix(1.0, s.shimmer, u_sun_direction[sun].w));
#if SHADOWED_SUNS > 0
        if (sun < SHADOWED_SUNS) {
            float lit = sun_shadow(min(sun, SHADOWED_SUNS - 1), shadow_point(s.position, to_light), flat_normal);
            arriving *= shadow_tint(lit, u_sun_specular[sun].w, s.position);
        }
#endif
        add_light(s, to_light, u_sun_diffuse[sun].rgb * arriving, u_sun_specular[sun].rgb * arriving);
    }
#endif
#ifdef LOCAL_LIGHTS
    add_local_lights(s);
#endif
#ifdef SCREEN_OCCLUSION
    s.diffuse *= direct;
    s.specular *= direct;
#endif
    return s.diffuse * surface.color * (1.0 - surface.metal) + s.specular + surface.emission;
}

// A plain, matte surface.
vec3 shade_matte(vec3 color, vec3 position, vec3 normal) {
    return shade(Surface(position, normal, vec2(0.0), color, 1.0, 0.0, 1.0, 1.0, vec3(0.0)), normal);
}
