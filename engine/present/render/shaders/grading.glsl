// Colour grading, from sRGB to sRGB.

uniform vec3 u_grade_gain;
uniform vec3 u_grade_shadows;
uniform vec4 u_grade; // contrast, saturation, 1 / gamma, vignette

#ifdef LUT
uniform sampler2D u_lut;
uniform float u_lut_strength;

vec3 looked_up(vec3 color) {
    float side = float(textureSize(u_lut, 0).y);
    vec3 place = color * (side - 1.0);
    float square = min(floor(place.b), side - 2.0);
    vec2 uv = (place.rg + 0.5 + vec2(square * side, 0.0)) / vec2(side * side, side);
    return mix(texture(u_lut, uv).rgb, texture(u_lut, uv + vec2(1.0 / side, 0.0)).rgb, place.b - square);
}
#endif

vec3 graded(vec3 color, vec2 uv) {
    color = (color * u_grade_gain - 0.5) * u_grade.x + 0.5;
    color = clamp(mix(vec3(dot(color, vec3(0.2126, 0.7152, 0.0722))), color, u_grade.y), 0.0, 1.0);
    color = pow(mix(u_grade_shadows, vec3(1.0), color), vec3(u_grade.z));
#ifdef LUT
    color = mix(color, looked_up(color), u_lut_strength);
#endif
    return color * (1.0 - u_grade.w * smoothstep(0.25, 0.75, distance(uv, vec2(0.5))));
}
