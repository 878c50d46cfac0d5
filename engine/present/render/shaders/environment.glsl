// Image-based light, from the layers that reflections/maps.rs lays out. The renderer defines SKY_MAP and PROBES for
// the layers that there are, SKY_AMBIENT if they light matte surfaces, and GLOSSY if this surface may reflect them.

uniform sampler2DArray u_environment;
uniform vec2 u_sky_light; // the sky's share of the ambient light, and its brightness

// The maps are octahedral. Names here are long, since a pack's shader shares them.
vec2 environment_place(vec3 direction) {
    vec3 p = direction / max(dot(abs(direction), vec3(1.0)), 1e-20);
    return (p.xz + (step(0.0, p.xz) * 2.0 - 1.0) * max(-p.y, 0.0)) * 0.5 + 0.5;
}

vec3 environment_level(float layer, vec2 place, float level) {
    float side = level < 0.5 ? 512.0 : level < 1.5 ? 128.0 : level < 2.5 ? 64.0 : 32.0;
    vec2 corner = level < 0.5 ? vec2(0.0) : vec2(512.0, level * 128.0 - 128.0);
    return textureLod(u_environment, vec3((corner + 0.5 + place * (side - 1.0)) / vec2(640.0, 512.0), layer), 0.0).rgb;
}

vec3 environment_matte(float layer, vec3 normal) {
    return environment_level(layer, environment_place(normal), 4.0);
}

vec3 environment_glossy(float layer, vec3 direction, float level) {
    vec2 place = environment_place(direction);
    float sharper = min(floor(level), 3.0);
    vec3 blurred = environment_level(layer, place, sharper + 1.0);
    return mix(environment_level(layer, place, sharper), blurred, level - sharper);
}

// Ambient colours say how light a place is, so the sky is reflected no brighter than they are: a dark cave stays dark.
// Where the sky is the dimmer, they make up the rest for all but a mirror.
vec3 environment_sky(vec3 mirrored, float level, float roughness) {
    vec3 sky = environment_glossy(0.0, mirrored, level), ambient = ambient_reflection(mirrored, roughness);
    float below = peak(texelFetch(u_environment, ivec3(512, 384, 0), 0).rgb);
    float above = peak(texelFetch(u_environment, ivec3(528, 400, 0), 0).rgb);
    float of_sky = mix(below, above, ambient_height(mirrored / max(roughness, 0.08))) + 1e-5;
    float of_colors = peak(ambient) + 1e-9;
    vec3 rest = ambient * max(1.0 - of_sky / of_colors, 0.0) * smoothstep(0.0, 0.5, roughness);
    return mix(sky * min(of_colors / of_sky, 1.0) + rest, sky * u_sky_light.y, u_sky_light.x);
}

#ifdef PROBES
uniform int u_probe_count;
// Three rows from the world to its box; half its size, and blend; its eye, and layer; brightness, and box projection.
uniform vec4 u_probes[8 * 6];

// Lays the light of the probes that hold a point over that of the sky, the smallest on top.
void add_environment_probes(
    Surface surface, vec3 flat_normal, vec3 mirrored, float level, inout vec3 matte, inout vec3 glossy
) {
    for (int first = u_probe_count * 6 - 6; first >= 0; first -= 6) {
        mat3x4 to_box = mat3x4(u_probes[first], u_probes[first + 1], u_probes[first + 2]);
        vec4 box = u_probes[first + 3], eye = u_probes[first + 4], look = u_probes[first + 5];
        // Stepping off the surface puts a wall's inner face in the box, and its outer face out of it.
        float outside = peak(abs(vec4(surface.position + flat_normal * box.w, 1.0) * to_box) - box.xyz);
        float weight = 1.0 - smoothstep(0.0, box.w, outside);
        if (weight > 0.0) {
#ifdef SKY_AMBIENT
            matte = mix(matte, environment_matte(eye.w, surface.normal) * look.x, weight);
#endif
#ifdef GLOSSY
            vec3 start = vec4(surface.position, 1.0) * to_box, ray = vec4(mirrored, 0.0) * to_box;
            vec3 exits = max(box.xyz - start * sign(ray), 0.0) / (abs(ray) + 1e-6);
            vec3 to_hit = surface.position + mirrored * min(exits.x, min(exits.y, exits.z)) - eye.xyz;
            float projected = look.y * (1.0 - surface.roughness * surface.roughness);
            vec3 direction = mix(mirrored, to_hit / max(length(to_hit), 1e-6), projected);
            glossy = mix(glossy, environment_glossy(eye.w, direction, level) * look.x, weight);
#endif
        }
    }
}
#endif

// Takes the ambient light that falls on a surface and that it reflects, as the ambient colours give them, and puts the
// images' light in their place.
void add_environment(Surface surface, vec3 flat_normal, vec3 mirrored, inout vec3 diffuse, inout vec3 specular) {
    surface.roughness = clamp(surface.roughness, 0.0, 1.0);
    vec3 matte = diffuse, glossy = specular;
    float level = 4.0 * surface.roughness * (1.6 - 0.6 * surface.roughness);
#ifdef GLOSSY
    // A reflection that is squeezed into few pixels would sparkle.
    level = max(level, min(0.5 * log2(length(fwidth(mirrored)) * 30.0 + 1e-6), 2.0));
#ifdef SKY_MAP
    glossy = environment_sky(mirrored, level, surface.roughness);
#endif
#endif
#ifdef SKY_AMBIENT
    matte = environment_matte(0.0, surface.normal) * u_sky_light.y;
#endif
#ifdef PROBES
    add_environment_probes(surface, flat_normal, mirrored, level, matte, glossy);
#endif
#ifdef SKY_AMBIENT
    diffuse = mix(diffuse, matte, u_sky_light.x);
    specular = mix(specular, matte, u_sky_light.x);
#endif
#ifdef GLOSSY
    // At `MATTE_ROUGHNESS` in gpu_material.rs this meets the plainer shader.
    float gloss = max(min(surface.metal * 4.0, 1.0), 1.0 - smoothstep(0.45, 0.6, surface.roughness));
    specular = mix(specular, glossy, gloss);
#endif
}
