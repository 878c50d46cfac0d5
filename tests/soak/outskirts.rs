//! What goes on out of the picture: Lua's objects, a tile map, an animator, terrain, an agent, widgets, an added scene,
//! debug drawing and a second player.

use crate::files::Subject;

/// The ticks between two entries of the ledger.
pub const ENTRY_TICKS: u64 = 24;
/// The ticks of one round of the steward's.
const ROUND_TICKS: u64 = 216;

pub const ENTITIES: &str = "ledger.behaviours = ['ledger']
    steward.behaviours = ['steward']
    yard = { position = [40, -60, 0], tilemap.map = 'yard' }
    pacer = { position = [20, -60, 0], mesh.model = 'models/character.glb', animation.animator = 'pacer', behaviours = ['pacer'] }
    land = { position = [0, -80, 0], body = { kind = 'fixed', shape = 'terrain' }, terrain_mesh = { height_map = 'art/heights.png', size = [8, 0.1, 8] } }
    walker = { position = [0, -79.9, 0], nav_agent.speed = 8 }";

pub const FIXED: [(&str, &str); 3] = [
    ("sprites/tiles.toml", "image = 'flag.png'\ngrid.size = [1, 1]\npixels_per_metre = 1"),
    (
        "scripts/pacer.lua",
        "return { fields = { heard = '' },
            on_signal = function(self, name) if name:match('^step%d') then self.heard = name end end }",
    ),
    (
        "scripts/steward.lua",
        "local Steward = { fields = { rounds = 0, visits = 0, range = 0, walks = 0, said = '', joins = 0 } }
        function Steward:start()
            tilemaps.set_tile(world.find('yard'), tilemaps.position_of(world.find('yard'), 0, 0), nil)
            wait(ticks(4))
            while true do
                self:round()
                wait(ticks(216))
            end
        end
        function Steward:round()
            self.rounds += 1
            local sign = world.spawn({ widget = { message = 'greeting', opacity = 0 } })
            debug_draw.label(vector.create(0, -60, 0), `round {self.rounds}`, { seconds = 1 })
            local annex = world.add_scene('annex')
            wait('scene_added')
            local post = annex:find('post')
            post.light.brightness += 1
            self.visits, self.range, self.said = post.light.brightness - 1, post.light.range, ui.text(sign)
            sign:despawn()
            world.remove_scene('annex')
            if wait(world.find('walker'):walk_to(vector.create(self.rounds % 2 * 2 - 1, -80, 0))) then self.walks += 1 end
        end
        function Steward:on_signal(name, player) if name == 'player_joined' and player == 2 then self.joins += 1 end end
        return Steward",
    ),
];

pub fn ledger(version: u32) -> String {
    format!(
        "local rates = game.read('data/rates.toml')
        local Purse = {{}}
        Purse.__index = Purse
        function Purse:add() self.coins += {version} * rates.wage end
        local purse = setmetatable({{ coins = 0 }}, Purse)
        local Ledger = {{ fields = {{ coins = 0, calls = 0, turns = 0 }} }}
        function Ledger:start()
            local calls = 0
            self.count = function() calls += 1 return calls end
            self.turn = coroutine.wrap(function() for turn = 1, math.huge do coroutine.yield(turn) end end)
            self:every(ticks({ENTRY_TICKS}), 'enter')
        end
        function Ledger:enter()
            purse:add()
            self.coins, self.calls, self.turns = purse.coins, self.count(), self.turn()
        end
        return Ledger"
    )
}

/// The steward digs out its first tile.
pub fn yard(version: u32) -> String {
    let last = ["a", "b"][version as usize % 2];
    format!(
        "sheet = 'tiles'\nlegend = {{ a = {{ frame = 0, solid = true }}, b.frame = 1 }}\nlayers.main.rows = 'aa{last}'"
    )
}

/// Lua, and what it gives at the end of a round.
pub fn facts(tick: u64, coins: u64, version: impl Fn(Subject) -> u32) -> [(&'static str, String); 7] {
    let (entries, rounds) = (tick / ENTRY_TICKS, tick / ROUND_TICKS);
    let tiles = "tilemaps.tile_at(yard, tilemaps.position_of(yard, 0, 0)), tilemaps.tile_at(yard, tilemaps.position_of(yard, 2, 0))";
    [
        ("ledger.coins, ledger.calls, ledger.turns", format!("{coins}, {entries}, {entries}")),
        ("steward.visits, steward.walks, steward.joins", format!("{rounds}, {rounds}, {rounds}")),
        (
            "steward.range, steward.said",
            format!("{}, \"Hail {}\"", version(Subject::Annex), version(Subject::Language)),
        ),
        (tiles, format!("nil, \"{}\"", ["a", "b"][version(Subject::Map) as usize % 2])),
        ("world.find('pacer').heard", format!("\"step{}\"", version(Subject::Animator))),
        (
            "math.abs(math.round((physics.raycast(vector.create(3, -79, 3), vector.create(3, -81, 3)).point.y + 80) * 10))",
            (version(Subject::Heights) % 2).to_string(),
        ),
        ("world.find('placed').light.brightness", version(Subject::Rule).to_string()),
    ]
}
