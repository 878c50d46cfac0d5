// The depth of the solid scene, readable in the blended pass.

uniform sampler2D u_scene_depth;

// How far in front of the camera the solid thing at a pixel is, in metres.
float scene_depth(vec2 pixel) {
    float stored = texelFetch(u_scene_depth, ivec2(pixel), 0).r;
    float near = u_clip.x, far = u_clip.y;
    return u_orthographic ? mix(near, far, stored) : near * far / (far - stored * (far - near));
}
