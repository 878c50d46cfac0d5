// Tone mapping: from the scene's linear light to the screen's sRGB.

#include "screen.glsl"
#include "srgb.glsl"

#ifdef FRAGMENT
#ifdef GRADED
#include "grading.glsl"
#endif

uniform sampler2D u_scene;
uniform sampler2D u_bloom;
uniform float u_bloom_strength;
uniform float u_exposure;

vec3 tone_map(vec3 color) {
#if defined(NEUTRAL)
    // Leaves everything below the knee as it is, then eases towards white.
    const float KNEE = 0.7;
    float brightness = max(peak(color), KNEE);
    float eased = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (brightness + 1.0 - 2.0 * KNEE);
    return mix(vec3(eased), color * eased / brightness, 1.0 / (0.22 * max(brightness - 1.0, 0.0) + 1.0));
#elif defined(FILMIC)
    // Narkowicz's fit of the ACES curve.
    color *= 0.7;
    return color * (2.51 * color + 0.03) / (color * (2.43 * color + 0.59) + 0.14);
#else
    return color;
#endif
}

void main() {
    vec4 scene = texelFetch(u_scene, ivec2(gl_FragCoord.xy), 0);
#if defined(SRGB) && !defined(AS_IT_IS)
    scene.rgb = from_srgb(scene.rgb);
#endif
    vec3 light = clamp(scene.rgb, 0.0, MOST_LIGHT);
#ifdef BLOOM
    light += texture(u_bloom, v_uv).rgb * u_bloom_strength;
#endif
    float mapped = clamp(scene.a, 0.0, 1.0);
#ifdef AS_IT_IS
    vec3 color = min(light, 1.0);
#else
    vec3 color = to_srgb(clamp(mix(light, tone_map(light * u_exposure), mapped), 0.0, 1.0));
#endif
#ifdef GRADED
    color = graded(color, v_uv);
#endif
    // Under half a level of noise hides the bands in dark gradients, yet leaves a flat colour flat.
    o_color = vec4(color + (dither(gl_FragCoord.xy) - 0.5) * mapped * (0.7 / 255.0), 1.0);
}
#endif
