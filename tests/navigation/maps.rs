//! Paths and agents on tile maps.

use glam::vec3;

use super::{finish, length, path, position, tiles_built, walk};
use crate::common::Pack;

fn garden(entities: &str) -> Pack {
    let map = "sheet = 'rock'\nlegend.'#' = { frame = 0, solid = true }
        layers.main.rows = ['....#....', '....#....', '.........', '....#....', '....#....', '.........']";
    Pack::new(&[
        ("maps/garden.toml", map),
        ("sprites/rock.toml", "image = 'particles/stock/puff.png'\ngrid.size = [16, 16]\npixels_per_metre = 16"),
        ("scenes/main.toml", &format!("[entities]\nlevel.tilemap.map = 'garden'\n{entities}")),
    ])
}

const BARREL: &str = "barrel = { position = [4.5, -2.5, 0], body = { kind = 'fixed', size = [0.6, 0.6, 1] } }";

#[test]
fn a_path_on_a_map_goes_round_a_fixed_body() {
    let pack = garden(BARREL);
    let mut play = pack.play();
    let (from, to) = ([0.5, -2.5, 0.0], [8.5, -2.5, 0.0]);
    assert!(length(&path(&mut play, from, to).unwrap()) > 10.0);
    play.eval("world.find('barrel').body.kind = 'kinematic'");
    assert_eq!(length(&path(&mut play, from, to).unwrap()), 8.0);
    assert_eq!(tiles_built(play.clean()), 0);
}

#[test]
fn an_agent_walks_on_a_map_and_turns_back_from_a_new_wall() {
    for body in ["", "character = { radius = 0.3, height = 0.6, step_height = 0, max_slope = 0 },"] {
        let pack = garden(&format!("cat = {{ position = [0.5, -0.8, 0], {body} nav_agent = {{}} }}"));
        let mut play = pack.play();
        walk(&mut play, "cat", "vector.create(8.5, -0.5, 0)");
        play.ticks(20).eval("tilemaps.set_tile(world.find('level'), vector.create(4.5, -2.5, 0), '#')");
        let lift = vec3(0.0, if body.is_empty() { 0.0 } else { 0.3 }, 0.0);
        let answer = finish(&mut play, |play| {
            let now = position(play, "cat") + lift;
            assert!(now.z == 0.0 && ((now.x - 4.5).abs() > 0.7 || now.y < -5.1), "{now}");
        });
        assert_eq!(answer, "true", "{body}");
        assert!((position(&play, "cat") + lift).distance(vec3(8.5, -0.5, 0.0)) < 0.15);
        assert_eq!(play.vector("world.find('cat').rotation"), vec3(0.0, 0.0, 0.0));
        walk(&mut play, "cat", "vector.create(4.5, -0.5, 0)");
        assert_eq!(finish(&mut play, |_| ()), "false unreachable");
    }
}

#[test]
fn an_agent_on_a_map_walks_up_to_something_solid() {
    let pack = garden(&format!("{BARREL}\ncat = {{ position = [0.5, -0.5, 0], nav_agent = {{}} }}"));
    let mut play = pack.play();
    walk(&mut play, "cat", "world.find('barrel')");
    assert_eq!(finish(&mut play, |_| ()), "true");
    assert!(position(&play, "cat").distance(vec3(3.5, -2.5, 0.0)) < 0.5);
}
