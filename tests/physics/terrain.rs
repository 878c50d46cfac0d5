//! Terrain and built meshes as things to stand on.

use glam::Vec3;
use image::{ImageBuffer, Luma};

use crate::common::{Pack, assert_says};
use crate::engine::kept_scenes::assert_saves_and_rewinds;
use crate::physics::lab::{near, near_point};

const LAND: &str = "[entities.land]
    terrain_mesh = { height_map = 'land.png', size = [64, 8, 32] }
    body = { kind = 'fixed', shape = 'terrain' }
    [entities]\n";

/// `height` takes shares of the width and depth, and gives one of the full height.
pub fn height_map(width: u32, depth: u32, height: impl Fn(f32, f32) -> f32) -> Vec<u8> {
    let sample = |x: u32, z: u32| height(x as f32 / (width - 1) as f32, z as f32 / (depth - 1) as f32);
    let mut bytes = std::io::Cursor::new(Vec::new());
    let image = ImageBuffer::from_fn(width, depth, |x, z| Luma([(sample(x, z) * 65535.0).round() as u16]));
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

pub fn hills(x: f32, z: f32) -> f32 {
    0.5 + 0.2 * (x * 13.0).sin() * (z * 5.0).cos() + 0.1 * z
}

fn land(entities: &str, map: Vec<u8>) -> Pack {
    let pack = Pack::new(&[("scenes/main.toml", &format!("{LAND}{entities}"))]);
    pack.write("land.png", map);
    pack
}

#[test]
fn rays_and_the_height_query_agree_with_all_sixteen_bits_of_the_map() {
    let mut play = land("", height_map(65, 33, hills)).play();
    play.eval("land = world.find('land') land.position = vector.create(0, 2, 0)");
    near(play.number("land:terrain_height(vector.create(16, 0, -8))") as f32, 2.0 + 8.0 * hills(0.75, 0.25), 2e-4);
    let worst = "local worst = 0
        for x = -31, 31, 0.5 do for z = -15, 15, 1.25 do
            local at = vector.create(x, land:terrain_height(vector.create(x, 0, z)), z)
            for _, from in { vector.create(0, 20, 0), vector.create(40, 60, 40) } do
                worst = math.max(worst, vector.magnitude(physics.raycast(at + from, at - from).point - at))
            end
        end end
        return worst";
    assert!(play.number(worst) < 1e-3);
    assert_eq!(play.eval("land:terrain_height(vector.create(33, 0, 0))"), "nil");
    let ball = "{ shape = 'sphere' }";
    let overlaps =
        |rise: f32| format!("#physics.overlap({ball}, vector.create(0, land:terrain_height(vector.zero) + {rise}, 0))");
    assert_eq!([0.3, 1.0].map(|rise| play.eval(&overlaps(rise))), ["1", "0"]);
    play.clean();
}

#[test]
fn bodies_rest_on_it_however_fast_they_come_and_a_character_walks_over_it() {
    let entities = "box = { position = [4, 9, 0], body = {} }
        shot = { position = [0, 30, 5], body = { size = [0.2, 0.2, 0.2], velocity = [0, -600, 0] } }
        table = { position = [20, 9, 0], body.parts = [{}, { position = [1, 0, 0] }] }
        hero = { position = [-25, 7, -8], character = {}, behaviours = ['walker'] }";
    let pack = land(entities, height_map(65, 33, hills));
    pack.write(
        "scripts/walker.lua",
        "return { update = function(self) self:move_and_slide(vector.create(8, -6, 1)) end }",
    );
    let mut play = pack.play();
    let above = |name: &str| {
        format!("local at = world.find('{name}').position return at.y - world.find('land'):terrain_height(at)")
    };
    (0..6).for_each(|_| assert!(play.ticks(1).number(&above("shot")) > 0.0));
    play.ticks(234).clean();
    for (name, least, most) in [("box", 0.45, 0.8), ("table", 0.4, 0.8), ("hero", -0.01, 0.1)] {
        let height = play.number(&above(name));
        assert!((least..most).contains(&height), "{name} is {height} above the ground");
    }
    assert!(play.number("world.find('hero').position.x") > 0.0);
}

#[test]
fn a_puck_slides_over_the_seams_of_level_ground() {
    let puck =
        "puck = { position = [-20, 4.25, 0], body = { size = [1, 0.5, 1], velocity = [10, 0, 1], material = 'ice' } }";
    let mut play = land(puck, height_map(65, 33, |_, _| 0.5)).play();
    play.eval("world.find('land').body.material = 'ice'");
    for _ in 0..90 {
        near(play.ticks(1).vector("world.find('puck').position").y, 4.25, 0.01);
    }
    assert!(play.number("world.find('puck').body.velocity.x") > 8.0);
}

#[test]
fn saves_leave_the_heights_out_and_like_rewinds_go_on_bit_for_bit() {
    let entities = "box = { position = [4, 6, 0], body = {} }
        ball = { position = [-9, 6, 3], body.shape = 'sphere' }
        table = { position = [20, 6.5, 0], body.parts = [{}, { position = [1, 0, 0] }] }";
    let pack = land(entities, height_map(257, 257, hills));
    let mut play = pack.play();
    assert!(pack.size_of_save(&mut play) < 20_000);
    assert_saves_and_rewinds(&pack, &mut play, 100, 33);
}

#[test]
fn an_edit_of_the_map_or_the_size_reaches_the_collider_in_play_and_after_a_load() {
    let pack = land("box = { position = [0, 4.5, 0], body = {} }", height_map(9, 9, |_, _| 0.5));
    let mut play = pack.play();
    play.ticks(90).game.save("high").unwrap();
    pack.write("land.png", height_map(5, 5, |_, _| 0.25));
    near_point(play.reload().ticks(90).vector("world.find('box').position"), [0.0, 2.5, 0.0], 0.1);
    play.eval("world.find('land').terrain_mesh.size = vector.create(64, 4, 32)");
    near_point(play.ticks(90).vector("world.find('box').position"), [0.0, 1.5, 0.0], 0.1);
    play.game.load("high").unwrap();
    near_point(play.ticks(90).clean().vector("world.find('box').position"), [0.0, 2.5, 0.0], 0.1);
}

#[test]
fn mistakes_are_named() {
    for (scene, map, parts) in [
        (LAND.replace("kind = 'fixed', ", ""), height_map(2, 2, hills), &["main.toml:3", "cannot move"][..]),
        (LAND.to_owned(), height_map(4098, 2, hills), &["land.png", "4098 by 2", "2 to 4097"]),
        (LAND.to_owned(), b"text".to_vec(), &["land.png", "not a whole PNG"]),
        (LAND.replace("size", "scatter = [{ layers = ['gras'] }], size"), height_map(2, 2, hills), &["gras"]),
        (
            LAND.replace("size = [64, 8, 32]", "scatter = [{ density = 50 }]"),
            height_map(2, 2, hills),
            &["at most 250000"],
        ),
    ] {
        let pack = land("", map);
        pack.write("scenes/main.toml", scene);
        assert_says(&pack.play().diagnostics().join("\n"), parts);
    }
}

#[test]
fn scattered_copies_stand_on_the_ground_of_their_own_layer() {
    let keys = "layers = [{ material = 'grass' }, { material = 'snow', heights = [4, 9], blend = 0 }],
        scatter = [{ density = 1, layers = ['grass'] }], size";
    let pack = land("", height_map(9, 9, |x, _| x));
    pack.edit("scenes/main.toml", "size", &keys.replace('\n', " "));
    ["grass", "snow"].into_iter().for_each(|name| pack.write(&format!("materials/{name}.toml"), "metal = 0"));
    let survey = "local land, east, error = world.find('land'), -99, 0
        local all = land:scattered_near(1, vector.zero, 100)
        for _, it in all do
            east, error = math.max(east, it.position.x), math.max(error, math.abs(it.position.y - land:terrain_height(it.position)))
        end
        return vector.create(#all, east, error)";
    assert!(pack.play().clean().vector(survey).abs_diff_eq(Vec3::new(1024.0, 0.0, 0.0), 0.1));
}

const RAMP: &str = "local function slab(y)
        local function at(x, z) return vector.create(x, y, z) end
        return { positions = { at(-5, -5), at(-5, 5), at(5, 5), at(5, -5) }, indices = { 1, 2, 3, 1, 3, 4 } }
    end
    return { start = function()
        local floor = world.spawn({ name = 'floor', mesh = { geometry = slab(1) }, body = { kind = 'fixed', shape = 'mesh' } })
        wait(1)
        floor.mesh.geometry = slab(0)
    end }";

#[test]
fn a_built_mesh_collides_as_it_now_is_and_is_saved_and_rewound() {
    let pack = Pack::new(&[
        ("scenes/main.toml", "entities.box = { position = [1, 2, 2], body = {} }"),
        ("scripts/main.lua", RAMP),
    ]);
    let mut play = pack.play();
    near_point(play.ticks(55).vector("world.find('box').position"), [1.0, 1.5, 2.0], 0.03);
    assert_saves_and_rewinds(&pack, &mut play, 70, 35);
    near_point(play.vector("world.find('box').position"), [1.0, 0.5, 2.0], 0.03);
    assert_eq!(play.eval("#world.find('floor').mesh.geometry.indices"), "6");

    let three = "positions = { vector.zero, vector.one, vector.one }";
    for (keys, parts) in [
        ("indices = { 0, 1, 2 }", &["indices", "from 1 to 3, got 0"][..]),
        ("indices = { 1, 2 }", &["three for each triangle"]),
        ("uvs = { vector.one }", &["uvs", "each of 3 positions, got 1"]),
    ] {
        assert_says(&play.error_of(&format!("world.find('floor').mesh.geometry = {{ {three}, {keys} }}")), parts);
    }
}

#[test]
fn a_path_leads_over_the_hills_and_round_a_cliff_and_an_agent_walks_it() {
    // A ridge with sheer sides reaches from the north edge to 8 m south of the middle.
    let ground = |x: f32, z: f32| if (x - 0.5).abs() < 0.02 && z < 0.75 { 1.0 } else { hills(x, z) * 0.5 };
    let pack = land("walker.nav_agent.speed = 8", height_map(129, 65, ground));
    let mut play = pack.play();
    play.eval(
        "local land = world.find('land')
        function at(x, z) return vector.create(x, land:terrain_height(vector.create(x, 0, z)), z) end
        path = navigation.path(at(-10, -5), at(10, -5))",
    );
    let survey = "local south, off = -99, 0
        for _, point in path do
            south, off = math.max(south, point.z), math.max(off, math.abs(point.y - at(point.x, point.z).y))
        end
        return vector.create(south, off, path[#path].x)";
    let Vec3 { x: south, y: off, z: end } = play.vector(survey);
    assert!((7.5..10.0).contains(&south) && off < 0.3 && end == 10.0, "{south}, {off}, {end}");

    play.eval("walker = world.find('walker') walker.position = at(-10, -5) walker:walk_to(at(10, -5))");
    let goal = play.vector("at(10, -5)");
    near_point(play.ticks(330).clean().vector("walker.position"), goal.into(), 0.5);
}
