// The inverse of `to_srgb`. Both carry on past 1, so bright light survives the round trip.
vec3 from_srgb(vec3 color) {
    return mix(color / 12.92, pow((max(color, 0.0) + 0.055) / 1.055, vec3(2.4)), step(0.04045, color));
}
