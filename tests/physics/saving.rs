//! A restored game goes on as the first does.

use glam::{Vec3, vec3};
use tallow::physics::Body;
use xxhash_rust::xxh3::xxh3_64;

use crate::physics::lab::{FLOOR, Lab, near, near_point};

/// Something of everything, about to fall over.
fn yard() -> Lab {
    let crates = (0..24).map(|at| {
        let position = vec3((at % 3) as f32 * 1.05 + (at / 3) as f32 * 0.22, 0.55 + (at / 3) as f32 * 1.05, 0.0);
        format!("crate{at} = {{ position = {position}, body.material = 'wood', behaviours.ear = {{}} }}\n")
    });
    let rest = "
        hero = { position = [-5, 0, 0.2], character = {} }
        zone = { position = [0, 1, 0], trigger = { size = [5, 2, 5], signal = 'yard', delay = 0.1 }, behaviours.ear = {} }
        sign = { position = [5, 2, 0], body = { wait_for_contact = true, shape = 'hull' }, mesh.shape = 'cone' }
        ring = { position = [6, 0.2, 0], body = { kind = 'fixed', shape = 'mesh' }, mesh = { shape = 'torus', size = [4, 0.4, 4] } }
        ball = { position = [6, 6, 1], body = { shape = 'sphere', material = 'rubber', continuous = true } }
        arm = { position = [0, 3, 6], body = {}, joint = { kind = 'hinge', anchor = [-1, 0, 0], axis = [0, 0, 1] } }
        flat = { position = [0, 3, 12], body = { lock_position = ['z'], lock_rotation = ['x', 'y'] }, joint = { kind = 'ball', anchor = [-1, 0, 0] } }
        whip = { position = [0, 3, 16], body.velocity = [0, 0, 30], joint = { kind = 'ball', anchor = [-1, 0, 0] } }
        tip = { position = [2, 3, 16], body.velocity = [0, 0, 60], joint = { kind = 'hinge', to = 'whip', anchor = [-1, 0, 0], limits = [-9, 9] } }
        press = { position = [0, 0.5, 22], body = {} }
        hand = { parent = 'arm', position = [1.5, 0, 0], body = {}, joint = { kind = 'spring', to = 'arm' } }
        deck = { position = [0, 1, -6], body = { kind = 'kinematic', parts = [{ size = [4, 0.2, 4] }, { position = [2, 0, 0] }] } }
        cargo = { position = [0, 2, -6], body = {} }
        meddler.behaviours.meddler = {}
        stray = { position = [0, 20, 0], body = { velocity = [0, 40, 0] } }";
    let settings = "size = [400, 100, 400]\npairs.rubber.wood = { softness = 0.05, thickness = 0.02 }";
    let entities = format!("{FLOOR}\n{}{rest}", crates.collect::<String>());
    let mut lab = Lab::with_scripts(settings, &entities, &[("scripts/meddler.lua", MEDDLER)]);
    lab.walk(Vec3::X * 2.0, 0);
    lab
}

/// Acts on a signal, which is after the step, so that its changes are still pending when the game is saved.
const MEDDLER: &str = "local Meddler, v, find = {}, vector.create, world.find
function Meddler:update() self:send('meddle') end
function Meddler:on_signal(name)
    if name ~= 'meddle' then return end
    find('deck').position = v(0, 1 + math.sin(game.tick / 20) / 2, -6)
    find('ball'):apply_force(v(-2, 0, 0), v(0, 1, 0))
    if game.tick == 30 then find('crate1'):despawn() end
    if game.tick == 45 then find('arm').joint.motor_speed = 120 end
    if game.tick == 60 then find('crate4'):teleport(v(5, 5, 0)) end
    if game.tick == 75 then find('hand'):despawn() end
    if game.tick == 90 then find('crate7').body.size *= 0.5 end
    if game.tick == 105 then world.scene.physics.rate = 120 end
    if game.tick == 120 then world.spawn({ position = v(0, 3, 8), body = {}, joint = { to = find('arm') } }) end
    if game.tick < 140 then find('press').body.velocity = v(0, -5, 0) end
    find('cargo'):apply_impulse(v(0, 0, 0.001))
end
return Meddler";

#[test]
fn a_save_goes_on_bit_for_bit_from_any_tick() {
    let (mut first, mut second) = (yard(), yard());
    for tick in 0..750 {
        if tick < 150 {
            second.play.game.save("now").unwrap();
            second.play.game.load("now").unwrap();
        }
        first.run(1);
        second.run(1);
        if tick < 150 || tick % 50 == 49 {
            assert_eq!(first.play.hash(), second.play.hash(), "they part at tick {tick}");
            assert_eq!(first.heard(), second.heard());
        }
    }
    assert!(first.position("crate23").y < 3.0 && !first.get::<Body>("sign").wait_for_contact, "the stack fell");
}

#[test]
fn a_rewind_replays_to_the_same_state() {
    let mut lab = yard();
    lab.run(200);
    let hash = lab.play.hash();
    lab.play.game.seek(100);
    assert_ne!(lab.play.hash(), hash);
    lab.play.game.seek(200);
    assert_eq!(lab.play.hash(), hash);
}

/// Saves, changes the save's mark of the build that wrote it, and loads that.
fn load_as_another_build(lab: &mut Lab) {
    lab.play.game.save("old").unwrap();
    let path = tallow::internal::save::slot_path(&lab.pack.beside("saves"), "old");
    let file = std::fs::read(&path).unwrap();
    let (magic_and_format, build) = (&file[..12], env!("TALLOW_BUILD").as_bytes());
    let mut plain = lz4_flex::decompress_size_prepended(&file[20..]).unwrap();
    let mark = plain.windows(build.len()).position(|bytes| bytes == build).unwrap();
    plain[mark] = b'?';
    let body = lz4_flex::compress_prepend_size(&plain);
    let checksum = xxh3_64(&body) ^ xxh3_64(&magic_and_format[8..]);
    std::fs::write(&path, [magic_and_format, &checksum.to_le_bytes(), &body].concat()).unwrap();
    lab.play.game.load("old").unwrap();
}

#[test]
fn under_another_build_things_go_on_from_where_they_were() {
    let [mut first, mut second] = [(); 2].map(|()| Lab::on_floor(
        "zone = { trigger = { size = [9, 2, 9], signal = 'yard' }, behaviours.ear = {} }
         crate = { position = [0, 0.5, 0], body = {}, behaviours.ear = {} }
         restless = { position = [2, 0.5, 0], body.can_sleep = false, behaviours.ear = {} }
         hero = { position = [-2, 0, 0], character = {}, behaviours.ear = {} }
         ball = { position = [20, 50, 0], body = { shape = 'sphere', velocity = [1, 0, 0] } }
         sign = { position = [9, 5, 0], body.wait_for_contact = true }
         stray = { position = [0, 9000, 0], body = {} }
         flap = { position = [0, 5, 9], body = {}, joint = { kind = 'hinge', anchor = [-1, 0, 0], axis = [0, 0, 1], limits = [-30, 0] } }",
    ));
    for lab in [&mut first, &mut second] {
        lab.walk(Vec3::ZERO, 90);
        lab.lua("ball:apply_force(v(60, 0, 0))");
        assert!(lab.heard().contains(&"restless on_contact floor".to_owned()));
    }
    load_as_another_build(&mut second);
    first.walk(Vec3::ZERO, 60);
    second.walk(Vec3::ZERO, 60);
    for name in ["crate", "restless", "hero", "ball", "sign", "flap"] {
        near_point(second.position(name), first.position(name).into(), 0.01);
    }
    near(second.velocity("ball").x, 2.0, 1e-3);
    assert!(second.get::<Body>("crate").sleeping);
    assert_eq!(second.heard(), [""; 0], "no entry or contact is told twice");
}
