// The shadows that sprites and tiles cast along the XY plane. `shadows.rs` and `polar.rs` lay out the table.

#if defined(FRAGMENT) && defined(SHADOWS_2D)
uniform sampler2D u_shadows_2d;
uniform float u_light_radius_2d;

const int SHADOW_RAYS = 1024;
const float MAX_SHADOW_BLUR = 24.0; // rays to either side

// A sprite that casts shadows sets this to the corners of its box, within which nothing shadows it.
vec4 own_shadow_box = vec4(-1e9, -1e9, -1e9, -1e9);
// Scenery that slides past has no place in the plane.
bool takes_shadows_2d = true;

vec4 shadow_ray(int row, int ray) {
    return texelFetch(u_shadows_2d, ivec2(ray & (SHADOW_RAYS - 1), row), 0);
}

// The light that a ray still has so far out. Within a wall it fades over `depth`.
float ray_light(vec4 ray, float reach, float depth) {
    float left = 1.0 - clamp((reach - ray.x) / max(depth, 1e-4), 0.0, 1.0);
    return reach > ray.y ? 0.0 : left * left;
}

// Half the width of the penumbra, in rays, of an edge that is `edge` metres from the light. It is sharp at the edge.
float penumbra(float edge, float reach) {
    float angle = u_light_radius_2d * (1.0 / max(edge, 1e-3) - 1.0 / reach);
    return clamp(angle * float(SHADOW_RAYS) / (2.0 * PI), 1.0, MAX_SHADOW_BLUR);
}

// How much of a light arrives. Each step between two neighbouring rays is an edge, blurred by its own penumbra.
float shadow_2d(int light_index, vec3 position) {
    vec4 light = texelFetch(u_shadows_2d, table_texel(light_index), 0); // place, row, depth in walls
    if (light.z == 0.0 || !takes_shadows_2d) {
        return 1.0;
    }
    vec2 away = position.xy - light.xy;
    float reach = min(length(away), distance(light.xy, clamp(light.xy, own_shadow_box.xy, own_shadow_box.zw)) - 0.01);
    float turn = (atan(away.y, away.x + 1e-9) / (2.0 * PI) + 1.0) * float(SHADOW_RAYS);
    int row = int(light.z), middle = int(turn);
    vec4 own = shadow_ray(row, middle);
    if (reach <= own.z || reach > own.w) {
        return reach <= own.z ? 1.0 : 0.0;
    }
    int span = int(ceil(penumbra(own.z, reach)));
    vec4 before = shadow_ray(row, middle - span);
    float last = ray_light(before, reach, light.w), lit = last;
    for (int ray = middle - span + 1; ray <= middle + span; ray++) {
        vec4 next = shadow_ray(row, ray);
        float here = ray_light(next, reach, light.w), width = penumbra(min(before.x, next.x), reach);
        lit += (here - last) * smoothstep(-width, width, turn - float(ray));
        before = next;
        last = here;
    }
    return clamp(lit, 0.0, 1.0);
}
#endif

