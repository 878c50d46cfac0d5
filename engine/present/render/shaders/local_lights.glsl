// Point and spot lights. The table's layout is `Row` in lighting/mod.rs.

uniform sampler2D u_local_lights;

const int LOCAL_LIGHT_TEXELS = 10;

vec4 local_light_texel(int light_index, int texel) {
    return texelFetch(u_local_lights, table_texel(light_index * LOCAL_LIGHT_TEXELS + texel), 0);
}

// How much of a spot light's beam goes along `away`. It is 1 everywhere for a point light.
float cone_falloff(vec4 cone, vec3 away) {
    return smoothstep(0.0, 1.0, dot(cone.xyz, away) + cone.w);
}
