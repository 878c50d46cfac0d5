// Covers what lies below the water, more thickly the further the eye looks through it.

#include "screen.glsl"
#include "depth.glsl"

uniform float u_level;

#ifdef FRAGMENT
void main() {
    vec3 ground = point_at_depth(v_uv * 2.0 - 1.0, scene_depth(gl_FragCoord.xy));
    float below = max(u_level - ground.y, 0.0);
    float under = clamp(below / max(u_eye.y - ground.y, 1e-3), 0.0, 1.0);
    vec3 surface = mix(ground, u_eye, under);
    float ripple = sin(surface.x * 2.1 + u_time + 2.0 * sin(surface.z * 1.3)) * sin(surface.z * 2.7 - u_time * 1.4);
    float grazing = pow(1.0 - abs(towards_eye(ground).y), 4.0);
    float foam = smoothstep(0.08 + 0.03 * ripple, 0.0, below) * step(1e-4, below);
    float cover = max(step(1e-4, below) - 0.7 * exp(-0.8 * under * distance(ground, u_eye)), 0.8 * foam);
    vec3 color = mix(vec3(0.01, 0.16, 0.24), vec3(0.55, 0.62, 0.68), grazing * (0.8 + 0.12 * ripple));
    o_color = vec4(mix(color, vec3(0.9), foam), 1.0) * cover;
}
#endif
