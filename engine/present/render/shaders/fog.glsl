// Distance fog.

uniform vec3 u_fog_color;
uniform vec4 u_fog; // where linear fog starts, 1 / its length, exponential density, squared-exponential density

// How much of a thing the fog hides, from 0 to 1.
float fog_amount(vec3 position) {
#ifdef NO_FOG
    return 0.0;
#else
    float reach = u_orthographic ? view_depth(position) : distance(position, u_eye);
    float squared = reach * u_fog.w;
    float clear = 1.0 - clamp((reach - u_fog.x) * u_fog.y, 0.0, 1.0);
    return 1.0 - clear * exp(-reach * u_fog.z - squared * squared);
#endif
}

vec3 fogged(vec3 color, vec3 position) {
    return mix(color, u_fog_color, fog_amount(position));
}
