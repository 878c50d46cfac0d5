//! A crowd with animators.

use super::{BenchResult, Benchmark, Workload, print};

pub(super) const BENCHMARKS: &[Benchmark] = &[("animators", animators)];

const ANIMATOR: &str = "clips.walk.events.step = [0.25, 0.75]
layers.legs.states.move = { axes = 'speed', points = { stand = 0, walk = 1.5 } }
[layers.arms]
mask.chest = 1
states.duck = { clip = 'crouch', next = 'none' }
transitions.duck.on = 'duck'";

/// Each walks at its own pace, and ducks every other second.
const CROWD: &str = "
local Main = { fields = { crowd = {} } }
function Main:start()
    for index = 1, 500 do
        local one = world.spawn({ mesh = { model = 'models/character.glb' }, animation = { animator = 'crowd' } })
        self.crowd[index] = one
        if ARMED then
            world.spawn({ parent = one, attach = { bone = 'right_hand' } })
        end
    end
end
function Main:update(dt)
    for index, one in self.crowd do
        one.position += vector.create(0, 0, -index / 300 * dt)
        if (game.tick + index) % 120 == 0 then
            one:send('duck')
        end
    end
end
return Main";

/// With something in its hand, each needs the pose of one arm in every tick.
fn animators() -> BenchResult {
    for (name, is_armed) in [("animators", "false"), ("animators_attached", "true")] {
        let files = [("animators/crowd.toml", ANIMATOR), ("scripts/main.lua", &CROWD.replace("ARMED", is_armed))];
        print(name, Workload::new(&files)?.median_tick(300)?);
    }
    Ok(())
}
