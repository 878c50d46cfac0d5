// Blades that bow as gusts cross the field. In the model, uv.y is the height above the root.

uniform float sway;
uniform vec3 lush;
uniform vec3 dry;

float gust(vec2 p) {
    return 0.5 + 0.5 * sin(p.x * 0.45 + p.y * 0.2 - u_time * 1.7 + 1.4 * sin(p.y * 0.31 + u_time * 0.4));
}

vec3 displace(vec3 position, vec3 normal, vec2 uv) {
    float bow = gust(position.xz) + 0.25 * sin(u_time * 4.0 + position.x * 5.0 + position.z * 7.0);
    return position + vec3(1.0, -0.3 * bow, 0.4) * bow * sway * uv.y;
}

void surface(inout Surface s) {
    float patches = 0.5 + 0.5 * sin(s.position.x * 0.3 + 2.0 * sin(s.position.z * 0.23));
    s.color *= mix(lush, dry, patches) * (0.75 + 0.6 * gust(s.position.xz));
    // A thin blade takes light as the ground does, whichever way it faces.
    s.normal = vec3(0.0, 1.0, 0.0);
}
