// A cone of lit air: soft at its edges, and fading from the tip to the base.

void surface(inout Surface s) {
    s.alpha *= pow(abs(dot(s.normal, towards_eye(s.position))), 2.0) * pow(clamp(1.0 - s.uv.y, 0.0, 1.0), 2.5);
}
