// A cone of lit air, which is soft at its edges.

void surface(inout Surface s) {
    s.alpha *= pow(abs(dot(s.normal, towards_eye(s.position))), 2.5);
}
