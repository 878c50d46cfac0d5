//! Saves whose solver is forged and sealed again, and honest ones, which the same checks must let through.

use std::fs;

use postcard::ser_flavors::Flavor;
use rapier3d::prelude::PhysicsWorld;
use serde::Serialize;
use tallow::game::{Layout, Options};

use crate::cases::{self, Case};
use crate::common::{Pack, Play, in_repository};
use crate::generate::Random;
use crate::layout::{self, State};
use crate::mutate::{COUNTS, NUMBERS};

const SCENE: &str = "[physics]
size = [400, 100, 400]
pairs.rubber.wood = { softness = 0.05, thickness = 0.02 }
[entities]
floor = { position = [0, -0.5, 0], body = { kind = 'fixed', size = [60, 1, 60] } }
hero = { position = [-3, 0, 0.2], character = {} }
zone = { position = [0, 1, 0], trigger = { size = [5, 2, 5] } }
ring = { position = [6, 0.2, 0], body = { kind = 'fixed', shape = 'mesh' }, mesh.size = [4, 0.4, 4] }
sign = { position = [5, 1, 0], body.shape = 'hull', mesh.shape = 'box' }
ball = { position = [6, 2, 1], body = { shape = 'sphere', material = 'rubber', continuous = true } }
table = { position = [7, 1, -1], body.parts = [{ shape = 'cylinder' }, { position = [0, 0, 1] }] }
arm = { position = [0, 3, 6], body = {}, joint = { kind = 'hinge', anchor = [-1, 0, 0], axis = [0, 0, 1] } }
hand = { parent = 'arm', position = [1.5, 0, 0], body = {}, joint = { kind = 'spring', to = 'arm' } }
deck.position = [0, 1, -6]
deck.body = { kind = 'kinematic', velocity = [0.1, 0, 0], parts = [{ size = [4, 0.2, 4] }, {}] }
cargo = { position = [1, 2, -6], body.shape = 'cone' }
sleeper = { position = [-20, 0.5, 20], body = {} }
stray = { position = [0, 20, 0], body.velocity = [0, 40, 0] }";

/// It acts on a signal, which is after the step, so that its changes are still pending when the game is saved.
const MEDDLER: &str = "local Main, v = {}, vector.create
local function pick(list) return list[math.random(#list)] end
local function place() return v(math.random() * 8 - 1, 0.5 + math.random() * 2, math.random() * 3 - 1.5) end
local function spawn()
    local shape = pick({ 'box', 'sphere', 'capsule', 'cylinder', 'cone', 'hull' })
    world.spawn({ tags = { 'toy' }, position = place(), mesh = {}, body = { shape = shape, material = 'wood' } })
end
function Main:start() for _ = 1, 8 do spawn() end end
function Main:update()
    world.find('hero'):move_and_slide(v(2 * math.cos(game.tick / 60), -1, 0))
    physics.raycast(v(7, 9, -1), place() - v(0, 4, 0))
    physics.sphere_cast(v(5, 9, 0), place(), 0.5)
    self:send('meddle')
end
function Main:on_signal(name)
    if name ~= 'meddle' or game.tick % 300 > 150 then return end
    local toys, settings = world.query('#toy'), world.scene.physics
    if #toys < 4 then return spawn() end
    local toy, other, form = pick(toys), pick(toys), math.random(30)
    if form <= 2 then spawn()
    elseif form <= 4 then toy:despawn()
    elseif form == 5 then toy:teleport(place())
    elseif form == 6 then toy:apply_force(v(50, 0, 0))
    elseif form == 7 then toy:apply_impulse(v(0, 3, 0))
    elseif form <= 9 then toy.body.kind = pick({ 'fixed', 'kinematic', 'dynamic', 'dynamic' })
    elseif form <= 12 then toy.body.parts = pick({ {}, { {}, { position = v(0.5, 0, 0) } } })
    elseif form == 13 then toy.body.passable = not toy.body.passable
    elseif form == 14 then toy.mesh.size = place() / 8 + vector.one
    elseif form == 15 then toy.joint = nil
    elseif form <= 17 and toy ~= other then
        local kind = pick({ 'fixed', 'hinge', 'slider', 'ball', 'spring' })
        toy.joint = { kind = kind, to = other, limits = { 0, 9 }, swing = 30, motor_speed = 1 }
    elseif form == 18 then settings.gravity = v(0, -9 - math.random(), 0)
    elseif form == 19 then settings.enabled = not settings.enabled or math.random() < 0.7
    elseif form == 20 then settings.friction_model = pick({ 'simple', 'coulomb' })
    else settings.enabled = true
    end
end
return Main";

fn yard() -> Pack {
    Pack::new(&[("scenes/main.toml", SCENE), ("scripts/main.lua", MEDDLER)])
}

fn read(pack: &Pack, play: &mut Play) -> (String, State) {
    play.game.save("slot").unwrap();
    layout::read_save(&fs::read(tallow::internal::save::slot_path(&pack.beside("saves"), "slot")).unwrap())
}

/// Loads a state under the seal that a forger would work out for it.
fn load(pack: &Pack, play: &mut Play, game: &str, mut state: State) {
    state.seal_solver();
    let file = layout::save_of(&layout::encode(&(game, state)));
    fs::write(tallow::internal::save::slot_path(&pack.beside("saves"), "forged"), file).unwrap();
    play.game.load("forged").unwrap();
}

/// The bytes of each number, flag, tag and length, which postcard writes one at a time.
#[derive(Default)]
struct Fields(Vec<Vec<u8>>);

impl Flavor for Fields {
    type Output = Vec<Vec<u8>>;

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.push(bytes.to_vec());
        Ok(())
    }

    fn finalize(self) -> postcard::Result<Self::Output> {
        Ok(self.0)
    }
}

fn fields(part: &impl Serialize) -> Vec<Vec<u8>> {
    postcard::serialize_with_flavor(part, Fields::default()).unwrap()
}

/// The fields of each of rapier's parts, and last the bytes of the engine's own.
fn parts(solver: &[u8]) -> Vec<Vec<Vec<u8>>> {
    let (rapier, own) = postcard::take_from_bytes::<PhysicsWorld>(solver).unwrap();
    vec![
        fields(&(rapier.gravity, rapier.integration_parameters)),
        fields(&rapier.islands),
        fields(&rapier.broad_phase),
        fields(&rapier.narrow_phase),
        fields(&rapier.bodies),
        fields(&rapier.colliders),
        fields(&(rapier.impulse_joints, rapier.multibody_joints, rapier.soft_bodies)),
        own.iter().map(|byte| vec![*byte]).collect(),
    ]
}

/// Changes a float, an integer or the length of a list. Nearly every field of four bytes is a float.
fn mutate(random: &mut Random, fields: &mut Vec<Vec<u8>>) -> String {
    let is_float = random.one_in(3);
    let alike: Vec<usize> = (0..fields.len()).filter(|at| (fields[*at].len() == 4) == is_float).collect();
    if alike.is_empty() {
        return String::new();
    }
    let (at, other) = (random.pick(&alike), random.pick(&alike));
    let (old, integer) = (fields[at].clone(), postcard::from_bytes::<u64>(&fields[at]).unwrap_or(0));
    let next = at + 1..(at + 2 + random.below(6)).min(fields.len());
    match random.below(8) {
        0 => fields.swap(at, other),
        1 => fields[at] = fields[other].clone(),
        2..=4 if is_float => fields[at] = layout::encode(&(random.pick(&NUMBERS) as f32)),
        _ if is_float => {
            let factor = random.pick(&[-1.0, 0.0, 1e-20, 0.9, 2.0, 1e3, 1e8, 1e20]);
            fields[at] = layout::encode(&(postcard::from_bytes::<f32>(&old).unwrap() * factor));
        }
        2 => fields[at] = layout::encode(&random.pick(&COUNTS)),
        3 => fields[at] = layout::encode(&(integer ^ 1 << random.below(8))),
        4 | 5 => fields[at] = layout::encode(&integer.wrapping_add_signed(random.pick(&[-1, 1]))),
        6 => _ = fields.splice(at..next.end, [layout::encode(&integer.saturating_sub(1))]),
        _ => {
            let longer = [&[layout::encode(&integer.wrapping_add(1))], &fields[next]].concat();
            fields.splice(at..=at, longer);
        }
    }
    format!("field {at} from {old:?} to {:?}", fields[at])
}

fn forge(case: &mut Case, solver: &[Vec<Vec<u8>>]) -> Vec<u8> {
    let mut solver = solver.to_vec();
    for _ in 0..case.random.pick(&[1, 1, 2, 4]) {
        let part = case.random.below(solver.len());
        let what = mutate(&mut case.random, &mut solver[part]);
        case.note(format_args!("part {part}: {what}"));
    }
    solver.concat().concat()
}

#[test]
fn a_forged_solver_is_dropped_or_plays_on() {
    let prepare = || {
        let pack = yard();
        let mut play = pack.play();
        let saves = [0, 1, 20, 30, 40, 50, 150, 40].map(|ticks| read(&pack, play.ticks(ticks)));
        (saves.map(|(game, mut state)| (parts(state.solver()), game, state)), pack, play)
    };
    cases::run("solver", 100, &["kept", "dropped"], prepare, |(saves, pack, play), case| {
        let (solver, game, state) = &saves[case.random.below(saves.len())];
        let forged = forge(case, solver);
        let mut state = state.clone();
        *state.solver() = forged.clone();
        load(pack, play, game, state);
        let is_kept = *read(pack, play).1.solver() == forged;
        case.count(if is_kept { "kept" } else { "dropped" }, 1);

        let diagnostics = play.ticks(if is_kept { 12 } else { 1 }).diagnostics();
        assert!(!diagnostics.iter().any(|diagnostic| diagnostic.contains("physics failed")), "{diagnostics:?}");
        play.game.save("slot").unwrap();
        play.game.load("slot").unwrap();
    });
}

/// Plays two games alike, of which one is saved and loaded every so many ticks. A dropped solver would log a warning.
fn assert_loads_change_nothing([mut first, mut second]: [Play; 2], ticks: u64, every: u64) {
    for _ in 0..ticks / every {
        second.game.save("slot").unwrap();
        second.game.load("slot").unwrap();
        assert_eq!(second.ticks(every).clean().hash(), first.ticks(every).hash(), "at tick {}", first.tick());
    }
}

#[test]
fn an_honest_solver_is_kept() {
    cases::run("honest-solver", 1, &[], yard, |pack, case| {
        let start = tallow::game::Start { seed: case.seed, ..Default::default() };
        let open = |_| Play::open(Options { start: start.clone(), ..pack.options() });
        assert_loads_change_nothing([0, 1].map(open), 320, 5);
    });
}

#[test]
fn the_games_own_solvers_are_kept() {
    for game in ["showcase", "platformer"] {
        let (folder, replay) = (tempfile::tempdir().unwrap(), format!("tests/playthroughs/{game}.replay"));
        let layout = Layout::of(in_repository(&format!("content/{game}")));
        let options = || Options { layout: layout.clone(), saves: Some(folder.path().into()), ..Options::default() };
        let replay = Some(in_repository(&replay));
        let prepare = || [Options { replay: replay.clone(), ..options() }, options()].map(Play::open);
        cases::run(game, 4, &[], prepare, |[played, loaded], _| {
            if !played.game.is_over() {
                played.ticks(61).game.save("slot").unwrap();
                loaded.game.load("slot").unwrap();
                assert_eq!(loaded.clean().hash(), played.hash());
            }
        });
    }
}
