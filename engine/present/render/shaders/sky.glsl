// One sky, drawn at the far plane. Its colour depends only on the direction of the ray.

#include "screen.glsl"

#ifdef FRAGMENT
#include "fog.glsl"

uniform vec4 u_rotation; // from the world's axes to the sky's
uniform vec4 u_tint;

#if defined(GRADIENT)

uniform vec3 u_top;
uniform vec3 u_horizon;
uniform vec3 u_bottom;
uniform float u_stars;
uniform vec3 u_sun_direction;
uniform vec3 u_sun_color;

vec3 scatter(vec3 cell) {
    cell = fract(cell * vec3(0.1031, 0.1030, 0.0973));
    cell += dot(cell, cell.yxz + 33.33);
    return fract((cell.xxy + cell.yxx) * cell.zyx);
}

vec4 sky(vec3 ray) {
    float height = 1.0 - exp(-abs(ray.y) * (ray.y > 0.0 ? 4.5 : 9.0));
    vec3 color = mix(sqrt(u_horizon), sqrt(ray.y > 0.0 ? u_top : u_bottom), height);
    color *= color;
#ifdef STARS
    vec3 random = scatter(floor(ray * 110.0));
    float star = 1.0 - smoothstep(0.0, 0.26, distance(fract(ray * 110.0), 0.3 + 0.4 * random));
    color += mix(vec3(0.7, 0.8, 1.0), vec3(1.0, 0.9, 0.7), random.y) * star * pow(random.x, 18.0) * u_stars * 2.0
        * smoothstep(0.0, 0.3, ray.y);
#endif
    float off_sun = distance(ray, rotate(u_rotation, u_sun_direction));
    float disc = (1.0 - smoothstep(0.018, 0.023, off_sun)) * smoothstep(-0.01, 0.0, ray.y);
    return vec4(color + u_sun_color * (disc * 12.0 + 0.3 * exp(-off_sun * 14.0) + 0.05 * exp(-off_sun * 3.0)), 1.0);
}

#elif defined(BOX)

uniform sampler2D u_west, u_north, u_east, u_south, u_down, u_up_face;
uniform bool u_strip;

vec4 face(sampler2D image, float index, vec2 place) {
    vec2 uv = place * 0.5 + 0.5;
    if (u_strip) {
        // Half a texel in from the sides, or the next face would bleed in.
        float inset = 3.0 / float(textureSize(image, 0).x);
        uv.x = (index + clamp(uv.x, inset, 1.0 - inset)) / 6.0;
    }
    return textureLod(image, uv, 0.0);
}

vec4 sky(vec3 ray) {
    vec3 size = abs(ray);
    vec3 p = ray / peak(size);
    if (size.y >= max(size.x, size.z)) {
        return p.y < 0.0 ? face(u_down, 4.0, p.xz) : face(u_up_face, 5.0, vec2(p.x, -p.z));
    }
    if (size.x >= size.z) {
        return p.x < 0.0 ? face(u_west, 0.0, -p.zy) : face(u_east, 2.0, vec2(p.z, -p.y));
    }
    return p.z < 0.0 ? face(u_north, 1.0, vec2(p.x, -p.y)) : face(u_south, 3.0, -p.xy);
}

#elif defined(PANORAMA)

uniform sampler2D u_image;
uniform vec2 u_footprint; // the texels along the side of a pixel, and the samples to take along it

// A sun of a few texels holds much of the light, so each texel under the pixel must count.
vec4 sky(vec3 ray) {
    vec2 uv = vec2(atan(ray.x, 1e-12 - ray.z) / (2.0 * PI) + 0.5, atan(length(ray.xz), ray.y) / PI);
    vec2 span = u_footprint.x / vec2(textureSize(u_image, 0)) * vec2(1.0 / max(length(ray.xz), 0.1), 1.0);
    float side = u_footprint.y, taken = 0.5;
    vec4 sum = vec4(0.0);
    do {
        vec2 cell = vec2(mod(taken, side), floor(taken / side) + 0.5);
        sum += textureLod(u_image, uv + (cell / side - 0.5) * span, 0.0);
    } while (++taken < side * side);
    return sum / (side * side);
}

#else

uniform sampler2D u_image;
uniform float u_tiling;
uniform vec2 u_scroll;
uniform float u_curvature;

// A dome is a plane whose far parts bend down to meet the horizon.
vec4 sky(vec3 ray) {
#ifdef DOME
    float shown = smoothstep(-0.1, 0.0, ray.y);
#else
    float shown = smoothstep(0.0, 0.12, ray.y);
#endif
    vec2 place = ray.xz * (1.0 + u_curvature) / max(abs(ray.y) + u_curvature, 1e-3);
    vec4 color = texture(u_image, vec2(place.x, -place.y) * u_tiling * 0.25 + 0.5 + u_scroll);
    return vec4(color.rgb, color.a * shown);
}

#endif

uniform float u_haze; // 1 in a foggy scene

void main() {
    vec2 screen = v_uv * 2.0 - 1.0;
    vec3 ray = -towards_eye(point_at_depth(screen, 100.0));
    vec4 color = sky(rotate(u_rotation, ray)) * u_tint;
    // Distant ground ends in the fog's colour, so the sky must begin in it.
    color.rgb = mix(color.rgb, u_fog_color, u_haze * exp(-max(ray.y, 0.0) * 9.0));
    color.rgb = min(color.rgb, MOST_LIGHT);
#ifdef ENCODE
    color.rgb = to_srgb(color.rgb);
#endif
    o_color = vec4(color.rgb, 1.0) * color.a;
}
#endif
