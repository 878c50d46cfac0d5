//! Crowds of square sprites, which the software renderer is given as points.

use glam::UVec2;

use super::fixture::{RenderFixture, png};

/// They lie over all four edges of the view, flipped, turned, tinted and of several sizes, and a box hides some.
const CROWD: &str = "
for index = 0, 199 do
    world.spawn({
        position = vector.create(index * 37 % 151 - 75.23, index * 53 % 113 - 56.37, index % 3),
        rotation = vector.create(0, 0, index % 4 * 90),
        scale = 1 + index % 3 // 2,
        sprite = { sheet = 'mark', frame = index % 2, flip_x = index % 5 == 0, color = if index % 7 == 0 then '#8cfc' else '#fff' },
    })
end";

#[test]
fn points_show_what_quads_do() {
    let wall = "wall = { position = [0, 0, 1], mesh.size = [30, 30, 1] }";
    for (filter, camera, more) in [
        ("nearest", "height = 90", ""),
        ("nearest", "pixels_per_metre = 2", wall),
        ("linear", "height = 50, mirrored = true, viewport = [0.2, 0.1, 0.7, 0.8]", ""),
    ] {
        let sheet =
            format!("image = 'mark.png'\npixels_per_metre = 1\nfilter = '{filter}'\ngrid = {{ size = [9, 8] }}");
        let image = png(18, 8, |x, y| [x as u8 * 14, y as u8 * 32, 200, 255 - (x * y) as u8]);
        let mut fixture = RenderFixture::with(
            "background.color = '#345'\nquality.antialias = false",
            &format!("eye = {{ position = [0, 0, 10], camera = {{ orthographic = true, {camera} }} }}\n{more}"),
            [("sprites/mark.toml", sheet.into_bytes()), ("sprites/mark.png", image)],
        );
        fixture.size = UVec2::new(130, 90);
        let empty = fixture.shoot();
        fixture.lua(CROWD);
        fixture.run(2);
        let as_points = fixture.shoot();
        // One that leans, far out of view, makes quads of them all.
        fixture.lua("world.spawn({ position = vector.create(999, 0, 0), rotation = vector.create(40, 0, 0), sprite = { sheet = 'mark' } })");
        fixture.run(2);
        assert!(as_points.differences(&empty) > 3000);
        assert_eq!(as_points.differences(&fixture.shoot()), 0, "{filter}, {camera}");
    }
}
