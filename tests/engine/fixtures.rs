//! Games that several tests play.

use crate::common::Pack;

/// A scene of one entity, `thing`, that runs `scripts/thing.lua`.
pub fn with_script(lua: &str) -> Pack {
    Pack::new(&[("scenes/main.toml", "[entities.thing]\nbehaviours.thing = {}\n"), ("scripts/thing.lua", lua)])
}

/// A collapsing stack of crates, with tasks, timers, tweens, signals, random numbers, spawning and input.
pub fn busy() -> Pack {
    let mut scene = String::from(
        "[entities.floor]\nposition = [0, -0.5, 0]\nbody = { kind = 'fixed', shape = 'box', size = [60, 1, 60] }\n\
         [entities.director]\nlight = {}\nbehaviours.director = {}\nscore = { points = 5 }\n",
    );
    for level in 0..10 {
        let (x, y) = (0.3 * level as f32, 0.6 + 1.1 * level as f32);
        scene += &format!("[entities.crate{level}]\nprefab = 'crate'\nposition = [{x}, {y}, 0]\n");
    }
    let prefab = "body = { kind = 'dynamic', shape = 'box', size = [1, 1, 1], mass = 10 }\nbehaviours.crate = {}";
    let crate_script = "
        local Crate = { fields = { knocks = 0, others = {} } }
        function Crate:on_contact(other) self.knocks += 1; self.others[other] = game.tick end
        function Crate:on_signal(name, force) if name == 'shove' then self:apply_impulse(force) end end
        return Crate";
    let director = "
        local KINDS = { heavy = { mass = 30 }, light = { mass = 3 } }
        local Director = { fields = { beats = 0, dropped = {}, tally = { a = 1 }, kind = field.any, ring = {} } }
        function Director:start()
            self.ring.next = self.ring
            self:every(0.13, 'beat')
            self:drop_crates()
            self:glow()
        end
        function Director:beat()
            self.beats += 1
            self.score.points += 1
            self.tally['k' .. math.random(9)] = if math.random() < 0.7 then self.beats else nil
            for key, value in self.tally do self.ring.sum = ((self.ring.next.sum or 0) * 31 + #key + value) % 1009 end
        end
        function Director:update(dt)
            self.position += vector.create(dt, 0, 0)
            if input.pressed('jump') then signal.send('shove', vector.create(math.random() * 20, 40, 0)) end
        end
        function Director:drop_crates()
            while true do
                for name, kind in KINDS do
                    wait(0.3 + math.random())
                    self.kind = kind
                    local crate = world.spawn({ prefab = 'crate', position = vector.create(math.random(), 12, 0) })
                    crate.body.mass = kind.mass
                    table.insert(self.dropped, crate)
                    if #self.dropped > 3 then table.remove(self.dropped, 1):despawn() end
                end
            end
        end
        function Director:glow()
            local light = self.light
            while true do
                wait(self:tween('light.brightness', 3, 0.4, 'sine_in_out'))
                local force = wait('shove', { timeout = 0.5 })
                light.brightness = if force then 0 else 1
            end
        end
        return Director";
    Pack::new(&[
        ("scenes/main.toml", &scene),
        ("prefabs/crate.toml", prefab),
        ("components/score.toml", "fields.points = 0"),
        ("scripts/crate.lua", crate_script),
        ("scripts/director.lua", director),
    ])
}

/// What a player of [`busy`] does at a tick.
pub fn busy_input(tick: u64) -> tallow::input::Input {
    match tick % 47 {
        5 => tallow::input::Input::press("space"),
        20 => tallow::input::Input::release("space"),
        _ => Default::default(),
    }
}

impl crate::common::Play {
    /// Plays [`busy_input`] up to a tick, and returns the hash after each.
    pub fn play_to(&mut self, last: u64) -> Vec<u64> {
        (self.tick() + 1..=last).map(|tick| self.input(busy_input(tick)).hash()).collect()
    }
}
