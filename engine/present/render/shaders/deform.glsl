// Morph targets and joints, in the vertex shader of mesh.glsl.

// The frame's poses. An instance's starts at row i_glow.w. With MORPHED, it has the number of targets that have a
// weight and then a row of target and weight for each. After those come three rows a joint.
uniform sampler2D u_poses;

#if defined(MORPHED) || defined(MORE_JOINTS)
uniform sampler2D u_vertex_table; // see gpu_mesh.rs
uniform int u_vertex_count;
#endif

mat4x3 from_rows(vec4 x, vec4 y, vec4 z) {
    return transpose(mat3x4(x, y, z));
}

#ifdef MORPHED
uniform int u_morph_attributes;
uniform vec4 u_morph_places; // of the normal, tangent, colour and uv among a target's attributes, or 0

vec4 morph_offset(int target, float place) {
    int row = (target * u_morph_attributes + int(place)) * u_vertex_count + gl_VertexID;
    return texelFetch(u_vertex_table, table_texel(row), 0);
}

// Returns the row at which the joints start.
int apply_morphs(int first, inout vec3 position, inout vec3 normal, inout vec3 tangent, inout vec4 color, inout vec2 uv) {
    int count = int(texelFetch(u_poses, table_texel(first), 0).x);
    for (int index = 1; index <= count; index++) {
        vec2 entry = texelFetch(u_poses, table_texel(first + index), 0).xy;
        int target = int(entry.x);
        position += morph_offset(target, 0.0).xyz * entry.y;
        if (u_morph_places.x > 0.0) normal += morph_offset(target, u_morph_places.x).xyz * entry.y;
        if (u_morph_places.y > 0.0) tangent += morph_offset(target, u_morph_places.y).xyz * entry.y;
        if (u_morph_places.z > 0.0) color += morph_offset(target, u_morph_places.z) * entry.y;
        if (u_morph_places.w > 0.0) uv += morph_offset(target, u_morph_places.w).xy * entry.y;
    }
    color = clamp(color, 0.0, 1.0);
    return first + count + 1;
}
#endif

#ifdef SKINNED
mat4x3 joint(int first, float index) {
    int row = first + int(index) * 3;
    return from_rows(
        texelFetch(u_poses, table_texel(row), 0),
        texelFetch(u_poses, table_texel(row + 1), 0),
        texelFetch(u_poses, table_texel(row + 2), 0)
    );
}

mat4x3 joint(int first, vec4 joints, vec4 weights) {
    return joint(first, joints.x) * weights.x + joint(first, joints.y) * weights.y
        + joint(first, joints.z) * weights.z + joint(first, joints.w) * weights.w;
}
#endif

#ifdef MORE_JOINTS
uniform int u_more_joints_start;
uniform int u_more_joints_sets;

mat4x3 joints_after_four(int first) {
    mat4x3 sum = mat4x3(0.0);
    for (int set = 0; set < u_more_joints_sets; set++) {
        int row = u_more_joints_start + (set * u_vertex_count + gl_VertexID) * 2;
        vec4 joints = texelFetch(u_vertex_table, table_texel(row), 0);
        sum += joint(first, joints, texelFetch(u_vertex_table, table_texel(row + 1), 0));
    }
    return sum;
}
#endif
