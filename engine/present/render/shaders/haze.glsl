// A light's volume: a sphere of glowing haze, cut to the beam and the shadows of a spot light.

#include "screen.glsl"

#ifdef FRAGMENT
#include "depth.glsl"
#include "fog.glsl"
#include "local_lights.glsl"
#include "shadows.glsl"

uniform vec4 u_sphere;
uniform vec3 u_glow;
uniform float u_thickness;
uniform vec4 u_cone;
uniform int u_light_index;
uniform vec4 u_area; // the part of the view being drawn, from -1 to 1

// The integral of (h² - t²)², the density along a chord that passes sqrt(1 - h²) from the centre.
float chord(float h2, float t) {
    float t2 = t * t;
    return t * (h2 * h2 - t2 * (2.0 / 3.0 * h2 - 0.2 * t2));
}

#ifdef BEAM
// The part of a stretch of the ray that lies within the cone. Seen from the light, that is an arc about one angle.
vec2 within_cone(vec3 nearest, vec3 ray, vec2 stretch) {
    float miss = max(length(nearest), 1e-4);
    vec2 axis = vec2(dot(u_cone.xyz, nearest) / miss + 1e-9, dot(u_cone.xyz, ray));
    float reach = acos(clamp(-u_cone.w / max(length(axis), 1e-6), 0.0, 1.0));
    vec2 ends = tan(clamp(atan(axis.y, axis.x) + vec2(-reach, reach), -1.57075, 1.57075)) * miss;
    return clamp(ends, stretch.x, stretch.y);
}

// The light gathered along a stretch of the ray.
float beam(vec3 nearest, vec3 ray, vec2 stretch, float core) {
    // Steps of equal angle as seen from the light crowd together where the beam is narrow and bright.
    vec2 angles = atan(within_cone(nearest, ray, stretch) / core);
    float sweep = angles.y - angles.x, steps = clamp(ceil(sweep * 24.0), 1.0, 12.0);
#ifdef SHADOWED
    vec4 axes = local_light_texel(u_light_index, 6), lens = local_light_texel(u_light_index, 7);
    vec4 first_layers = local_light_texel(u_light_index, 8), last_layers = local_light_texel(u_light_index, 9);
#endif
    float glow = 0.0, taken = min(dither(gl_FragCoord.xy), 0.999);
    do {
        vec3 p = nearest + ray * core * tan(angles.x + sweep * taken / steps);
        float reach = max(length(p), 1e-4);
        float lit = cone_falloff(u_cone, p / reach) * max(1.0 - reach * reach, 0.0) * (0.15 + reach);
#ifdef SHADOWED
        vec4 place = local_light_shadow_place(rotate(axes, p * u_sphere.w), lens);
        float layer = (place.w < 4.0 ? first_layers : last_layers)[int(place.w) & 3];
        lit *= layer < 0.0 ? 1.0 : texture(u_shadow_maps, vec4(place.xy, layer, place.z));
#endif
        glow += lit;
    } while (++taken < steps);
    return glow * sweep / core / steps * 0.6;
}
#endif

void main() {
    vec2 screen = mix(u_area.xy, u_area.zw, v_uv);
    vec3 start = point_at_depth(screen, u_clip.x);
    vec3 end = point_at_depth(screen, scene_depth(gl_FragCoord.xy));
    vec3 ray = -towards_eye(end);

    // From here on, the sphere has radius 1 and t is the distance along the ray from its point nearest the centre.
    vec3 origin = (start - u_sphere.xyz) / u_sphere.w;
    float at_start = dot(origin, ray);
    vec3 nearest = origin - ray * at_start;
    float miss2 = dot(nearest, nearest);
    float h2 = max(1.0 - miss2, 0.0);
    float h = sqrt(h2);
    float from = clamp(at_start, -h, h);
    float to = clamp(at_start + distance(start, end) / u_sphere.w, -h, h);

    // Scaled so that a ray through the whole sphere gathers 1.
    float density = (chord(h2, to) - chord(h2, from)) * (15.0 / 16.0);
    // The haze is lit from its centre, so it is brightest there.
    float core = sqrt(miss2 + 0.004);
    float glow = mix(density, h2 * h2 * (atan(to / core) - atan(from / core)) / core * 0.025, 0.7);

#ifdef BEAM
    glow = beam(nearest, ray, vec2(from, to), core);
#endif

    float clear = 1.0 - fog_amount(u_sphere.xyz + u_sphere.w * (nearest + ray * from));
    o_color = vec4(u_glow * max(glow, 0.0), clamp(density * u_thickness, 0.0, 1.0)) * clear;
}
#endif
