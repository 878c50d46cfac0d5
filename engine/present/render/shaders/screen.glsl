// The vertex half of a shader that fills the viewport.

varying vec2 v_uv;

#ifdef VERTEX
void main() {
    vec2 corner = strip_corner(gl_VertexID);
    v_uv = corner * 0.5 + 0.5;
    gl_Position = vec4(corner, 1.0, 1.0);
}
#else
out vec4 o_color;
#endif
