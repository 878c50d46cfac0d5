// The `surface` of a terrain. Its layers lie as `systems/terrain/ground.rs` says, so that grass grows on grass.
// The normal comes from a map of the whole terrain, so the shading is the same at every level of detail.

uniform sampler2D u_terrain_normals;
uniform sampler2D u_terrain_splat_map;
uniform sampler2DArray u_terrain_colors;
uniform sampler2DArray u_terrain_reliefs;
uniform mat4 u_terrain_from_world;
uniform mat3 u_terrain_normal_to_world;
uniform vec3 u_terrain_size;
uniform vec2 u_terrain_steepness;
uniform int u_terrain_layer_count;
// For each layer: its colour and roughness; its heights and slopes; then its tiles to a metre (negative if it has no
// picture), its bump, the width of its border and its channel from 1.
uniform vec4 u_terrain_layers[24];

float terrain_corner(ivec2 cell) {
    uint mixed = (uint(cell.x) * 0x8da6b343u) ^ (uint(cell.y) * 0xd8163841u);
    return float(((mixed ^ (mixed >> 15u)) * 0x2c1b3c6du) >> 16u) / 65535.0;
}

float terrain_noise(vec2 place) {
    ivec2 cell = ivec2(floor(place));
    vec2 within = smoothstep(0.0, 1.0, fract(place));
    float first = mix(terrain_corner(cell), terrain_corner(cell + ivec2(1, 0)), within.x);
    float second = mix(terrain_corner(cell + ivec2(0, 1)), terrain_corner(cell + ivec2(1, 1)), within.x);
    return mix(first, second, within.y);
}

float terrain_band(float value, vec2 band, float width, float ragged) {
    return smoothstep(0.0, 1.0, min(value - band.x, band.y - value) / width + ragged + 0.5);
}

void surface(inout Surface s) {
    vec3 point = (u_terrain_from_world * vec4(s.position, 1.0)).xyz;
    vec3 across = dFdx(point), upward = dFdy(point);
    vec2 share = point.xz / u_terrain_size.xz + 0.5;
    vec2 samples = vec2(textureSize(u_terrain_normals, 0));
    vec3 normal = texture(u_terrain_normals, (share * (samples - 1.0) + 0.5) / samples).xyz * 255.0 - 127.0;
    normal = normalize(vec3(normal.x * u_terrain_steepness.x, max(normal.y, 0.5), normal.z * u_terrain_steepness.y));
    vec4 splat = texture(u_terrain_splat_map, share);
    float slope = degrees(acos(min(normal.y, 1.0)));
    float broad = terrain_noise(point.xz / 47.0), middling = terrain_noise(point.xz / 11.0);
    // The finest noise would sparkle where a pixel is wider than it is.
    float blur = smoothstep(1.0, 3.0, length(across) + length(upward));
    float ragged = broad + 0.6 * middling + 0.4 * mix(terrain_noise(point.xz / 2.3), 0.5, blur) - 1.0;

    // A picture is laid on from above, and on a cliff from the side that it faces most.
    vec2 flank = abs(normal.xz);
    bool faces_x = flank.x > flank.y;
    float cliff = smoothstep(0.55, 0.8, max(flank.x, flank.y) / (max(flank.x, flank.y) + normal.y) + 0.17);
    vec3 side_right = faces_x ? vec3(0.0, 0.0, 1.0) : vec3(1.0, 0.0, 0.0);

    vec3 color = vec3(0.0), tilt = vec3(0.0);
    float roughness = 0.0, left = 1.0;
    for (int layer = u_terrain_layer_count - 1; layer >= 0; layer--) {
        vec4 tint = u_terrain_layers[layer * 3];
        vec4 bands = u_terrain_layers[layer * 3 + 1];
        vec4 more = u_terrain_layers[layer * 3 + 2];
        float cover = terrain_band(point.y, bands.xy, more.z, ragged) * terrain_band(slope, bands.zw, more.z, ragged);
        cover *= dot(splat, vec4(equal(vec4(more.w), vec4(1.0, 2.0, 3.0, 4.0)))) + (more.w == 0.0 ? 1.0 : 0.0);
        float weight = (layer == 0 ? 1.0 : cover) * left;
        left -= weight;
        roughness += tint.a * weight;
        for (int side = 0; side < 2; side++) {
            float part = weight * (side == 0 ? 1.0 - cliff : cliff);
            if (part <= 0.0) {
                continue;
            }
            vec3 right = side == 0 ? vec3(1.0, 0.0, 0.0) : side_right;
            vec3 down = side == 0 ? vec3(0.0, 0.0, 1.0) : vec3(0.0, -1.0, 0.0);
            mat3x2 to_picture = transpose(mat2x3(right, down)) * abs(more.x);
            vec3 at = vec3(to_picture * point, float(layer));
            vec2 dx = to_picture * across, dy = to_picture * upward;
            color += part * tint.rgb * (more.x > 0.0 ? textureGrad(u_terrain_colors, at, dx, dy).rgb : vec3(1.0));
            if (more.y != 0.0) {
                vec3 bump = textureGrad(u_terrain_reliefs, at, dx, dy).xyz * 2.0 - 1.0;
                tilt += part * more.y * (bump.x * right - bump.y * down);
            }
        }
    }
    // Broad mottling hides the repeats of the pictures.
    s.color *= color * (0.82 + 0.22 * broad + 0.14 * middling);
    s.roughness = roughness;
    s.normal = normalize(u_terrain_normal_to_world * (normal + tilt));
}
