// The `Surface` that a material fills in and the lighting reads.

#ifndef SURFACE_DECLARED
#define SURFACE_DECLARED

// One point of a surface, as its material makes it. Colours are linear.
struct Surface {
    vec3 position;
    vec3 normal;
    vec2 uv;
    vec3 color;
    float alpha;
    float metal;
    float roughness;
    float occlusion;
    vec3 emission;
};

#endif
