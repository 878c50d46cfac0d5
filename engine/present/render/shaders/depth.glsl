// The depth of the solid scene, readable in the blended pass.

uniform sampler2D u_scene_depth;

// From what the depth buffer stores to metres. `clip` is near and far.
float linear_depth(float stored, vec2 clip) {
    float near = clip.x, far = clip.y;
    return u_orthographic ? mix(near, far, stored) : near * far / (far - stored * (far - near));
}

// How far in front of the camera the solid thing at a pixel is, in metres.
float scene_depth(vec2 pixel) {
    return linear_depth(texelFetch(u_scene_depth, ivec2(pixel), 0).r, u_clip);
}
