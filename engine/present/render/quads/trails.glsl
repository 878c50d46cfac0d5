// Trails. The attributes are those of `Vertex` in trails.rs.

varying vec4 v_color;
varying vec3 v_position;
varying vec3 v_place;

#ifdef VERTEX
layout(location = 0) in vec4 a_color;
layout(location = 1) in vec3 a_position;
layout(location = 2) in vec3 a_place;

void main() {
    v_color = a_color;
    v_position = a_position;
    v_place = a_place;
    gl_Position = u_view_projection * vec4(a_position, 1.0);
}
#else
out vec4 o_color;

void main() {
    vec4 color = max(v_color, 0.0);
#ifdef IMAGE
    color *= texture(u_image, v_place.xy);
#else
    // What an edge sweeps is strongest at its tip.
    float soft = smoothstep(0.0, 0.35, min(v_place.y, 1.0 - v_place.y));
    color.a *= v_place.z > 0.5 ? smoothstep(0.0, 0.04, v_place.y) * clamp(1.0 - v_place.y, 0.0, 1.0) : soft;
#endif
    if (v_place.x > 1.0) {
        discard;
    }
    o_color = through_fog(color.rgb, min(color.a, 1.0), v_position);
}
#endif
