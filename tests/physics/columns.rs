//! Changes that are made another way while `world.columns` has its lists out.

use crate::physics::lab::{Lab, near_point};

fn crowd() -> Lab {
    let agents = "a.agent = {}\nb.agent = {}\nc = { agent = {}, character = {}, position = [0, 0, 5] }";
    let mut lab = Lab::with_scripts("", agents, &[("components/agent.toml", "fields = { speed = 1, mood = 'calm' }")]);
    lab.play.clean();
    lab
}

#[test]
fn a_value_that_is_set_meanwhile_stays_and_the_lists_count_for_the_rest() {
    let mut lab = crowd();
    // The second time, Lua holds a copy of the position.
    for round in [1.0, 2.0] {
        lab.lua(&format!(
            "world.columns({{ 'position', 'agent.speed', 'agent.mood' }}, function(count, positions, speeds, moods)
                a.position, a.agent.speed, a.agent.mood = v(9, 9, {round}), 7 * {round}, 'set{round}'
                c:move_and_slide(v(0, 0, 60))
                for index = 1, count do
                    positions[index] += v(1, 0, 0)
                    speeds[index] += 1
                    moods[index] = 'listed'
                end
            end)"
        ));
        near_point(lab.position("a"), [9.0, 9.0, round], 0.0);
        near_point(lab.position("b"), [round, 0.0, 0.0], 0.0);
        near_point(lab.position("c"), [0.0, 0.0, 5.0 + round], 1e-4);
        assert_eq!([lab.number("a.agent.speed"), lab.number("b.agent.speed")], [7.0 * round, 1.0 + round]);
        lab.lua(&format!("assert(a.agent.mood == 'set{round}' and b.agent.mood == 'listed')"));
    }
    lab.run(1);
    lab.play.clean();
}

#[test]
fn so_does_a_whole_component_and_what_an_inner_call_writes() {
    let mut lab = crowd();
    lab.lua(
        "world.columns({ 'position', 'agent.speed' }, function(_, positions, speeds)
            a.agent = { speed = 4 }
            c:despawn()
            world.columns({ 'agent.speed', 'position' }, function(_, inner, places)
                inner[2], places[2] = 5, v(0, 5, 0)
            end)
            positions[1] = v(1, 0, 0)
        end)",
    );
    assert_eq!([lab.number("a.agent.speed"), lab.number("b.agent.speed")], [4.0, 5.0]);
    near_point(lab.position("a"), [1.0, 0.0, 0.0], 0.0);
    near_point(lab.position("b"), [0.0, 5.0, 0.0], 0.0);
    lab.play.clean();
}
