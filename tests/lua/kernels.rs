//! Loops over crowds that run compiled: which do, what the profiler says of the others, and that no game can tell.

use super::disturb;
use crate::common::{Pack, Play, UNHURRIED, assert_says};

const COMPONENT: &str =
    "fields = { speed = 1, heat = { default = 0, min = 0, max = 100 }, way = [1, 0, 0], mood = 'calm' }";

/// A game of so many agents, in which `body` is line 6 on of a function over their columns.
fn columns(count: usize, body: &str) -> Pack {
    let main = format!(
        "local Main, calls, TABLE = {{ fields = {{ pace = 2 }} }}, 0, {{}}
        function Main:start() for i = 1, {count} do world.spawn({{ name = `a{{i}}`, position = vector.create(i, 0, 0), agent = {{ speed = i % 7 }} }}) end end
        function Main:update(dt)
            local names = {{ 'position', 'agent.speed', 'agent.heat', 'agent.way', 'agent.mood', 'entity' }}
            world.columns(names, function(count, positions, speeds, heats, ways, moods, entities)
                {body}
            end)
        end
        function shown()
            local lines = {{}}
            for _, it in world.query('agent') do table.insert(lines, `{{it.name}} {{it.position}} {{it.agent.speed}} {{it.agent.heat}} {{it.agent.way}}`) end
            return table.concat(lines, ';')
        end
        return Main"
    );
    Pack::new(&[("components/agent.toml", COMPONENT), ("scripts/main.lua", &main), UNHURRIED])
}

/// Why the game's one loop last ran in Luau.
#[track_caller]
fn fallback(play: &Play) -> Option<String> {
    let loops = play.game.simulation().loops();
    assert_eq!(loops.len(), 1, "{loops:#?}");
    loops[0].fallback.as_ref().map(|(place, reason)| format!("{place} {reason}"))
}

/// Plays it as it is, and with a first statement that keeps it in Luau. Returns the first.
#[track_caller]
fn assert_as_in_luau(count: usize, body: &str, between: &str) -> Play {
    let [mut compiled, mut plain] = ["", "calls += 1"].map(|first| columns(count, &format!("{first} {body}")).play());
    for play in [&mut compiled, &mut plain] {
        play.ticks(2).eval(between);
        play.ticks(2);
    }
    assert!(fallback(&plain).is_some());
    assert!(compiled.eval("shown()") == plain.eval("shown()"), "{body}");
    assert_eq!(compiled.diagnostics().len(), plain.diagnostics().len(), "{body}");
    compiled
}

#[test]
fn each_way_to_write_the_loop_is_compiled() {
    for body in [
        "for i = 1, count do positions[i] += ways[i] * speeds[i] * dt * self.pace end",
        "for i = #speeds, 1, -1 do speeds[i] = i * game.dt + game.time end",
        "for i, speed in speeds do speeds[i] = speed + 1 end for i, way in ipairs(ways) do ways[i] = way * speeds[i] end",
        "for i in pairs(heats) do if speeds[i] > 3 then continue end heats[i] += 1 end",
        "local last for _ = 1, 3 do for i = 1, count do last = positions[i] positions[i] = last / 2 end end",
        "for i = 1, count do ways[i] = leader.position - positions[i] + leader.agent.way positions[i] *= 2 end",
        "for i = 1, count do if speeds[i] > 9 then entities[i]:despawn() end heats[i] = math.min(speeds[i], 2) end",
    ] {
        let body = format!("local leader = TABLE[1] {body}");
        let pack = |first: &str| {
            let pack = columns(600, &format!("{first} {body}"));
            pack.edit("scripts/main.lua", "local names =", "TABLE[1] = world.find('a9') local names =");
            pack
        };
        let [mut compiled, mut plain] = ["", "calls += 1"].map(|first| pack(first).play());
        for play in [&mut compiled, &mut plain] {
            // This leaves the component's rows in another order than the entities'.
            play.ticks(2).eval("world.find('a3'):despawn() world.find('a5').position = vector.one");
            play.ticks(2).clean();
        }
        assert_eq!((fallback(&compiled), fallback(&plain).is_some()), (None, true), "{body}");
        assert!(compiled.eval("shown()") == plain.eval("shown()"), "{body}");
    }
}

#[test]
fn the_profiler_names_the_line_that_keeps_a_loop_in_luau() {
    for (statement, reason) in [
        ("speeds[i] = math.random()", "calls a function that is not compiled"),
        ("total += speeds[i]", "carries a variable from one row to the next"),
        ("speeds[i] = speeds[1] + 1", "another index than the loop's own"),
        ("TABLE[i] = speeds[i]", "calls a function that is not compiled|changes a table that all rows share"),
        ("speeds[i] = #{ 1, 2 }", "makes a table"),
        ("if speeds[i] == 6 then break end speeds[i] += 7", "leaves the loop before its last row"),
        ("if moods[i] == 'calm' then speeds[i] = 0 end", "uses a column other than"),
        ("for j = 1, count do speeds[i] += 1 end", "loops over all rows for each row"),
        ("while speeds[i] < 40 do speeds[i] += 1 end", "loops for too long"),
        ("speeds[i] = math.clamp(1, speeds[i], 5)", "raises an error"),
        ("speeds[i] = ways[i]", "stores a value of another type"),
    ] {
        let play = assert_as_in_luau(40, &format!("local total = 0 for i = 1, count do\n{statement}\nend"), "0");
        let said = fallback(&play).unwrap_or_default();
        assert_says(&said, &["scripts/main.lua:7 "]);
        assert!(reason.split('|').any(|reason| said.contains(reason)), "{statement}: {said}");
    }
}

#[test]
fn a_row_that_meets_a_guard_or_a_bound_has_luau_run_the_tick_with_its_errors() {
    let despawning = "for i = 1, count do speeds[i] += 1 if speeds[i] > 50 then entities[i]:despawn() end end";
    let mut play = assert_as_in_luau(600, despawning, "world.find('a300').agent.speed = 60");
    assert_eq!((play.eval("world.find('a300')").as_str(), fallback(&play)), ("nil", None));
    assert_as_in_luau(600, "for i = 1, count do heats[i] += speeds[i] * 5 end", "0");
    assert_as_in_luau(600, "for i = 1, count do positions[i] /= speeds[i] end", "0");
    let mut play = columns(600, "for i = 1, count do heats[i] += speeds[i] * 20 end").play();
    play.ticks(1).one_diagnostic(&["a6", "agent.heat", "the old value stays"]);
    assert_eq!(play.eval("world.find('a5').agent.heat, world.find('a6').agent.heat"), "100, 0");
}

#[test]
fn a_loop_that_is_shared_out_among_threads_gives_the_same() {
    let body = "for i = 1, count do for k = 1, 16 do speeds[i] = math.sin(speeds[i] + i) + math.cos(k * positions[i].x) end end";
    assert_eq!(fallback(&assert_as_in_luau(3000, body, "0")), None);
}

#[test]
fn a_list_that_a_script_keeps_stays_as_it_was() {
    let mut play = columns(2, "TABLE.kept = TABLE.kept or speeds speeds[1] += 1 print(TABLE.kept[1])").play();
    assert_eq!(play.ticks(3).clean().printed(), ["2", "2", "2"]);
}

/// 700 entities with a behaviour, whose script is `crowd` with `FIRST` in a place that decides whether it compiles.
fn crowd(script: &str, first: &str) -> Pack {
    let main = "return { start = function()
        for i = 1, 700 do
            local it = world.spawn({ name = `a{i}`, behaviours = { crowd = { n = i } } })
            it.position = vector.create(i, 0, 0)
        end
    end, late_update = function()
        local sum = 0
        for i, it in world.query('crowd') do sum += i * (it.position.x + (tonumber(it.n) or 0) + (if it.on then 1 else 0)) end
        print(sum)
    end }";
    let script = script.replace("FIRST", first);
    let script = format!("local Crowd, calls = {{ fields = {{ n = 0, on = false }} }}, 0\n{script}\nreturn Crowd");
    Pack::new(&[("scripts/main.lua", main), ("scripts/crowd.lua", &script)])
}

const UPDATE: &str = "function Crowd:update(dt) FIRST
    self.n += 1 self.on = self.n % 3 == 0 self.position += vector.create(dt * self.n, 0, 0)
end";
const TASK: &str = "function Crowd:start()
    local pace = self.n
    for round = 1, 1000 do wait() FIRST
        pace *= 1.01 self.position += vector.create(pace * round, 0, 0)
    end
end";

#[test]
fn updates_and_tasks_that_are_compiled_run_in_luaus_order_with_its_effects() {
    let odd_ones = "world.find('a10'):pause('crowd') world.find('a300').n = '4' world.find('a400'):despawn()";
    for (script, is_compiled) in [
        (UPDATE, true),
        (TASK, true),
        // One row changes what all the later ones read.
        (
            "local STEP = { 1 } function Crowd:update() FIRST self.n += STEP[1] if self.n % 1000 == 400 then STEP[1] += 1 end end",
            true,
        ),
        ("function Crowd:update() FIRST self.n += 1 self.position += vector.one * (1 / (self.n - 352)) end", true),
        (
            "function Crowd:start() self:run(2) self:run(3) end function Crowd:run(by) while true do wait() FIRST self.n = self.n * by % 1001 end end",
            false,
        ),
        (
            "local first function Crowd:start() first = first or self end function Crowd:update() FIRST self.n += first.n % 5 + 1 end",
            false,
        ),
        (
            "function Crowd:start() for _ = 1, 3 + self.n // 690 do wait() FIRST self.n += 1 end self.on = true end",
            false,
        ),
    ] {
        let [mut compiled, mut plain] = ["", "calls += 1"].map(|first| crowd(script, first).play());
        compiled.ticks(2);
        if is_compiled {
            assert_eq!(fallback(&compiled), None, "{script}");
        }
        plain.ticks(2);
        for play in [&mut compiled, &mut plain] {
            play.eval(odd_ones);
            play.ticks(6);
        }
        assert_eq!(compiled.printed(), plain.printed(), "{script}");
        assert_eq!(compiled.diagnostics().len(), plain.diagnostics().len(), "{script}");
    }
}

#[test]
fn compiled_crowds_are_saved_rewound_and_reloaded_with_the_same_hashes() {
    let pack = crowd(&format!("{UPDATE}\n{TASK}"), "");
    pack.write("components/agent.toml", COMPONENT);
    pack.edit("scripts/main.lua", "behaviours =", "agent = {}, behaviours =");
    let body = "function(count, speeds) for i = 1, count do speeds[i] = math.sin(speeds[i] + i) end end";
    pack.edit(
        "scripts/main.lua",
        "local sum = 0",
        &format!("world.columns({{ 'agent.speed' }}, {body}) local sum = 0"),
    );
    let mut play = pack.play();
    let loops = play.ticks(2).clean().game.simulation().loops();
    assert_eq!(loops.iter().filter(|it| it.fallback.is_none()).count(), 3, "{loops:#?}");
    disturb::assert_undisturbed(&pack, 4, &disturb::ALL);
}

#[test]
fn an_edit_or_a_mod_changes_a_compiled_crowd_at_once() {
    let pack = crowd(UPDATE, "");
    let mut play = pack.play();
    play.ticks(2);
    pack.edit("scripts/crowd.lua", "self.n += 1", "self.n += 10");
    assert_eq!(play.reload().ticks(1).number("world.find('a1').n"), 13.0);
    assert_eq!((play.ticks(2).number("world.find('a1').n"), fallback(&play)), (33.0, None));
    pack.write("mods/twice/pack.toml", "name = 'twice'");
    let twice = "local Crowd, base = extend('crowd')
        function Crowd:update(dt) base.update(self, dt) base.update(self, dt) end return Crowd";
    pack.write("mods/twice/scripts/crowd.lua", twice);
    assert_eq!(play.reload().ticks(1).clean().number("world.find('a1').n"), 53.0);
}
