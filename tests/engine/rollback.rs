//! Going back on every tick, as online play does, must leave no trace.

use tallow::Random;
use tallow::game::{Layout, Options};
use tallow::input::Input;
use tallow::internal::navigation::Navigation;
use tallow::internal::simulation::{Snapshot, Step};
use tallow::system::Tick;

use crate::common::{Pack, Play, UNHURRIED, in_repository};

/// The most ticks that a rollback undoes.
const DEPTH: usize = 6;

fn below(random: &mut Random, count: usize) -> usize {
    (random.bits() % count as u64) as usize
}

fn random_tick(random: &mut Random, controls: &[&str]) -> Step {
    let control = controls[below(random, controls.len())];
    let input = if below(random, 2) == 0 { Input::press(control) } else { Input::release(control) };
    Step::Tick(Tick { input, ..Tick::default() })
}

/// Returns the hash after it, and what it printed.
fn take(play: &mut Play, step: &Step) -> (u64, Vec<String>) {
    let simulation = play.game.simulation_mut();
    simulation.apply(step);
    (simulation.hash(), simulation.take_output())
}

/// Plays two games alike, of which one goes back after each step, often by way of input that turns out to be wrong.
/// `edit` may change the files before a step, which is then a reload.
fn assert_rolls_back(options: &Options, seed: u64, steps: usize, controls: &[&str], edit: impl Fn(usize) -> bool) {
    let [mut straight, mut rolled, mut loaded] = [(); 3].map(|()| Play::open(options.clone()));
    let (mut random, mut taken, mut outcomes) = (Random::new(seed), Vec::new(), Vec::new());
    let mut snapshots: Vec<Snapshot> = vec![rolled.ticks(1).game.simulation().snapshot()];
    straight.ticks(1);
    for now in 0..steps {
        if edit(now) {
            outcomes.push((straight.reload().hash(), Vec::new()));
            taken.push(Step::Reload(rolled.reload().game.simulation().loaded().clone()));
            loaded.reload();
        } else {
            let is_line = now % 37 == 36;
            let line = Step::Console(format!("world.spawn({{ name = 'typed{now}' }})"));
            taken.push(if is_line { line } else { random_tick(&mut random, controls) });
            outcomes.push(take(&mut straight, &taken[now]));
        }
        let from = now.saturating_sub(below(&mut random, DEPTH));
        let mut guesses = Vec::new();
        for _ in 0..below(&mut random, 3) {
            rolled.game.simulation_mut().restore(&snapshots[from]).unwrap();
            for _ in 0..=below(&mut random, 3) {
                rolled.game.simulation_mut().apply(&random_tick(&mut random, controls));
                guesses.extend((below(&mut random, 2) == 0).then(|| rolled.game.simulation().snapshot()));
            }
        }
        rolled.game.simulation_mut().restore(&snapshots[from]).unwrap();
        rolled.game.simulation_mut().take_output();
        snapshots.truncate(from + 1);
        for step in from..=now {
            assert_eq!(take(&mut rolled, &taken[step]), outcomes[step], "seed {seed}: step {step}, from {from}");
            snapshots.push(rolled.game.simulation().snapshot());
        }
        // A loaded world has tracked no change, so its hash also shows a write that the others have missed.
        if now % 10 == 9 {
            let futures = [&mut straight, &mut rolled].map(|play| {
                play.game.save("slot").unwrap();
                loaded.game.load("slot").unwrap();
                assert_eq!(loaded.hash(), outcomes[now].0, "seed {seed}: saved after step {now}");
                loaded.ticks(2).hash()
            });
            assert_eq!(futures[0], futures[1], "seed {seed}: played on from step {now}");
        }
    }
    // A seek also goes far back, and forwards again.
    for _ in 0..8 {
        let step = below(&mut random, steps);
        rolled.game.simulation_mut().restore(&snapshots[step]).unwrap();
        rolled.game.simulation_mut().take_output();
        assert_eq!(take(&mut rolled, &taken[step]), outcomes[step], "seed {seed}: sought step {step}");
    }
    straight.clean();
}

/// Each tick does a few things by chance, which the input has a say in, and prints what it can see of the world.
const BUSY: &str = r##"local Main = { fields = {} }
local STEP = 1
local made, weak, counters = {}, setmetatable({}, { __mode = "k" }), {}

local function any(): any
    local entity = made[math.random(math.max(#made, 1))]
    return if entity and entity.alive then entity else world.find("floor")
end

local function spawn(keys: any)
    keys.position = vector.create(math.random(-4, 4), math.random(1, 3), math.random(-4, 4))
    table.insert(made, world.spawn(keys))
end

local function loose(): any
    local entity = any()
    return if entity.name ~= "floor" and not entity.body then entity else world.spawn({})
end

local DEEDS = {
    function() spawn({ name = `thing{math.random(5)}`, tags = { "thing" }, behaviours = { "walker" } }) end,
    function() spawn({ body = { shape = "sphere" }, behaviours = { "bumper" } }) end,
    function() spawn({ prefab = "lamp" }) end,
    function() spawn({ drift = { speed = math.random() } }) end,
    function() spawn({ trigger = {}, behaviours = { "bumper" } }) end,
    function() spawn({ parent = world.find("menu"), widget = { kind = "button", text = `{game.tick}` } }) end,
    function() for _ = 1, 150 do world.spawn({ tags = { "dust" } }) end end,
    function() for _, it in world.query("#dust") do it:despawn() end end,
    function() local it = any() if it.name ~= "floor" then it:despawn() end end,
    function() local it, to = loose(), loose() pcall(function() it.parent = to end) end,
    function() loose().name = `renamed{math.random(3)}` end,
    function() loose():add_tag("marked") end,
    function() loose().light = { brightness = math.random() } end,
    function() any().light = nil end,
    function() loose().rotation = vector.create(0, math.random(360), 0) end,
    function() loose():tween("scale", vector.one * 2, 0.1) end,
    function() local it = any() if it.body and it.name ~= "floor" then it:apply_impulse(vector.create(1, 3, 0)) end end,
    function() local it = any() if it:has_behaviour("walker") then it:detach("walker") end end,
    function() print(pcall(world.spawn, { no_such_key = 1 })) end,
    function() print(pcall(world.columns, { "position" }, function() error("halfway") end)) end,
    function() print(navigation.path(vector.create(-6, 0, 0), vector.create(6, 0, 0)) ~= nil) end,
    function() if #world.added_scenes == 0 then world.add_scene("annex") else pcall(world.remove_scene, "annex") end end,
    function() weak[{}], weak[made] = 1, game.tick collectgarbage("collect") end,
    function() counters.text = string.rep(`{game.tick}`, math.random(200000)) end,
    function() print(load(`return {game.tick // 20}`)()) end,
    function()
        local count = 0
        counters[math.random(4)] = function() count += STEP return count end
    end,
    function()
        counters[math.random(4)] = coroutine.wrap(function() for turn = 1, 1e9 do coroutine.yield(turn) end end)
    end,
}

function Main:update()
    for _ = 1, if input.held("Space") then 3 else 2 do
        DEEDS[math.random(#DEEDS)]()
    end
    world.columns({ "position", "drift.speed" }, function(count, positions, speeds)
        for index = 1, count do
            positions[index] += vector.create(speeds[index], 0, 0)
            speeds[index] *= 0.9
        end
    end)
    local seen = { world.count, #world.query("#thing"), #world.query("#marked"), #world.query("light") }
    for index = 1, 4 do
        table.insert(seen, if counters[index] then counters[index]() else 0)
        table.insert(seen, tostring(world.find(`renamed{index}`)))
    end
    for _, it in made do
        table.insert(seen, if it.alive then `{#it.children} {it.world_position}` else "gone")
    end
    print(table.concat(seen, " "))
end

return Main"##;

const WALKER: &str = "local Walker = { fields = { steps = 0 } }
function Walker:start()
    while true do
        for _ = 1, 3 do
            self.position += vector.create(0.1, 0, 0)
            self.steps += 1
            wait()
        end
        wait(math.random() / 4)
    end
end
return Walker";

fn busy() -> Pack {
    let scene = "[entities]
        floor = { position = [0, -0.5, 0], body = { kind = 'fixed', size = [16, 1, 16] } }
        menu.widget = { menu = true, flow = 'grid' }";
    let bumper = "return { fields = { bumps = 0 }, on_contact = function(self) self.bumps += 1 end,
        on_enter = function(self, other) print('entered', other) end }";
    Pack::new(&[
        ("scenes/main.toml", scene),
        ("scenes/annex.toml", "entities.wall.body.kind = 'fixed'\nentities.guard.behaviours = ['walker']"),
        ("prefabs/lamp.toml", "tags = ['lamp']\nentities.bulb = { light = {}, scripted_light.effect = 'torch_waver' }"),
        ("components/drift.toml", "fields.speed = 1"),
        ("scripts/main.lua", BUSY),
        ("scripts/walker.lua", WALKER),
        ("scripts/bumper.lua", bumper),
    ])
}

/// With `TALLOW_ROLLBACK_SEEDS=100`, so many seeds run.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("TALLOW_ROLLBACK_SEEDS").map_or(2, |count| count.parse().unwrap())
}

fn options_of(pack: &Pack, seed: u64) -> Options {
    let mut options = Options { history: false, ..pack.options() };
    options.start.seed = seed;
    options
}

#[test]
fn a_busy_game_that_rolls_back_on_every_tick_plays_as_one_that_never_does() {
    for seed in seeds() {
        let pack = busy();
        assert_rolls_back(&options_of(&pack, seed), seed, 60, &["Space", "Down", "Enter"], |_| false);
    }
}

#[test]
fn a_rollback_across_a_reload_goes_by_the_files_of_each_moment() {
    for seed in seeds().map(|seed| 1000 + seed) {
        let pack = busy();
        let edit = |step| {
            match step {
                12 => pack.edit("scripts/main.lua", "STEP = 1", "STEP = 10"),
                20 => pack.edit("prefabs/lamp.toml", "['lamp']", "['lamp', 'marked']"),
                23 => pack.edit("scripts/walker.lua", "0.1, 0, 0", "0, 0, 0.2"),
                31 => pack.edit("components/drift.toml", "speed = 1", "speed = 2\nfields.turn = 0"),
                _ => return false,
            }
            true
        };
        assert_rolls_back(&options_of(&pack, seed), seed, 40, &["Space"], edit);
    }
}

#[test]
fn the_games_that_come_with_the_engine_roll_back_on_every_tick() {
    for game in ["platformer", "showcase"] {
        let scratch = Pack::new(&[]);
        let options = Options { layout: Layout::of(in_repository("content").join(game)), ..options_of(&scratch, 0) };
        assert_rolls_back(&options, 7, 30, &["Enter", "Space", "D", "W"], |_| false);
    }
}

/// What a snapshot adds to the one before, in a game of a hundred movers that has just rolled back.
fn bytes_of_a_tick(idle: usize) -> usize {
    let mover = "return { fields = { turns = 0 }, update = function(self)
        self.turns += 1 self.position += vector.one pcall(world.spawn, { no_such_key = 1 }) end }";
    let movers = (0..100).map(|index| format!("a{index}.behaviours = ['mover']\n"));
    let idlers = (0..idle).map(|index| format!("b{index} = {{ behaviours = ['idle'], light = {{}} }}\n"));
    let scene = format!("[entities]\n{}", String::from_iter(movers.chain(idlers)));
    let idler = "return { fields = { uses = 0 } }";
    let pack = Pack::new(&[("scenes/main.toml", &scene), ("scripts/mover.lua", mover), ("scripts/idle.lua", idler)]);
    let mut play = Play::open(options_of(&pack, 0));
    // The collector touches all that there is, but only now and then.
    let least = (0..8).map(|_| {
        let before = play.ticks(3).game.simulation().snapshot();
        play.ticks(2).game.simulation_mut().restore(&before).unwrap();
        play.ticks(1).clean().game.simulation().snapshot().bytes_beyond(Some(&before))
    });
    least.min().unwrap()
}

#[test]
fn a_snapshot_holds_what_has_changed_and_shares_the_rest() {
    let (alone, among_many) = (bytes_of_a_tick(0), bytes_of_a_tick(5000));
    assert!(alone < 500_000 && among_many < 2 * alone, "{alone} bytes, and {among_many} among idle entities");
}

/// The hash passes over what has not been written, and must see each write that there is.
#[test]
fn a_crowd_that_is_seldom_touched_rolls_back_and_hashes_as_a_loaded_one() {
    let main = "local crowd, list = {}, {}
        return { start = function(self)
            for index = 1, 2500 do crowd[index], list[index] = world.spawn({ behaviours = { 'idle' } }), index end
            self.list = table.clone(list)
        end, update = function(self)
            local it, chance = crowd[math.random(#crowd)], math.random(if input.held('Space') then 8 else 12)
            if not it.alive then return
            elseif chance == 1 then it.uses += 1
            elseif chance == 2 then it.label = `label {game.tick}`
            elseif chance == 3 then it.position += vector.one
            elseif chance == 4 then it:despawn()
            elseif chance == 5 then self.list[math.random(2500)] = it end
        end }";
    let pack =
        Pack::new(&[UNHURRIED, ("scripts/main.lua", main), ("scripts/idle.lua", "return { fields = { uses = 0 } }")]);
    assert_rolls_back(&options_of(&pack, 3), 3, 40, &["Space"], |_| false);
}

#[test]
fn crowds_of_updates_tasks_and_columns_roll_back() {
    let main = "return { start = function()
        for index = 1, 520 do
            world.spawn({ behaviours = { 'mover' } })
            world.spawn({ behaviours = { 'waiter' }, drift = { speed = index } })
        end
    end, update = function()
        local push = if input.held('Space') then 2 else 1
        world.columns({ 'position', 'drift.speed' }, function(count, positions, speeds)
            for index = 1, count do
                speeds[index] += push
                positions[index] += vector.create(0, speeds[index] / 100, 0)
            end
        end)
        if push == 2 then world.query('mover')[1]:despawn() end
    end }";
    let mover = "return { fields = { way = 0 }, update = function(self, dt)
        self.way += dt self.position += vector.create(self.way, 0, 0) end }";
    let waiter = "return { fields = { sum = 0 }, start = function(self)
        local turn = 0 while true do wait() turn += 1 self.sum += turn end end }";
    let pack = Pack::new(&[
        UNHURRIED,
        ("scripts/main.lua", main),
        ("scripts/mover.lua", mover),
        ("scripts/waiter.lua", waiter),
        ("components/drift.toml", "fields.speed = 1"),
    ]);
    assert_rolls_back(&options_of(&pack, 4), 4, 20, &["Space"], |_| false);
}

#[test]
fn a_rollback_builds_no_navigation_tile_again() {
    let floor = "entities.floor = { position = [0, -0.5, 0], body = { kind = 'fixed', size = [40, 1, 40] } }";
    let main = "return { update = function() assert(navigation.path(vector.zero, vector.create(15, 0, 15))) end }";
    let pack = Pack::new(&[("scenes/main.toml", floor), ("scripts/main.lua", main)]);
    let mut play = Play::open(options_of(&pack, 0));
    let built = |play: &Play| play.game.state().systems.get::<Navigation>().tiles_built();
    // A restore makes everything anew if the collector has freed machine code since, as it does soon after loading.
    let (snapshot, before) = (play.ticks(600).game.simulation().snapshot(), built(&play));
    play.ticks(2).game.simulation_mut().restore(&snapshot).unwrap();
    assert!(before > 0 && built(&play) == before);
    assert_eq!(built(play.ticks(2).clean()), before);
}
