//! Many agents at once.

use glam::{Vec3, Vec3Swizzles, vec3};
use tallow::data::Entity;
use tallow::internal::navigation::NavAgent;

use super::{DOOR, level, storey, wall};
use crate::common::{Pack, Play};

const WALKER: &str = "local Walker = { fields = { goal = vector.zero, within = 0.3 } }
function Walker:start()
    wait(0.6)
    local arrived = wait(self:walk_to(self.goal))
    print(arrived and vector.magnitude(self.position - self.goal) < self.within)
end
return Walker";

fn crowd(scenery: &str, more: &str, walks: impl Iterator<Item = (Vec3, Vec3)>) -> Pack {
    let walker =
        |(index, (from, to))| format!("a{index} = {{ position = {from}, behaviours.walker.goal = {to}, {more} }}\n");
    let pack = level(&[scenery, &walks.enumerate().map(walker).collect::<String>()]);
    pack.write("scripts/walker.lua", WALKER);
    pack
}

fn positions(play: &Play) -> Vec<Vec3> {
    let state = play.game.simulation().state();
    let mut agents = Vec::from_iter(state.world.query::<(&Entity, &NavAgent)>().iter().map(|(entity, _)| *entity));
    agents.sort_unstable();
    agents.into_iter().map(|entity| state.world.pose(entity).position).collect()
}

fn least_distance(all: &[Vec3]) -> f32 {
    let pairs = all.iter().enumerate().flat_map(|(index, one)| all[..index].iter().map(|other| one.distance(*other)));
    pairs.fold(f32::MAX, f32::min)
}

/// Ticks until each has printed, and returns how many of them arrived.
fn arrivals(play: &mut Play, count: usize, most_ticks: u64, mut watch: impl FnMut(&mut Play)) -> usize {
    let mut answers = Vec::new();
    while answers.len() < count && play.tick() < most_ticks {
        watch(play.ticks(1));
        answers.extend(play.printed());
    }
    play.clean();
    answers.iter().filter(|answer| *answer == "true").count()
}

#[test]
fn two_hundred_cross_two_floors_past_a_door_that_closes_and_a_save_on_the_way_changes_nothing() {
    let place = |index: u8, x: f32, y: f32| vec3(x + f32::from(index / 25), y, f32::from(index % 25) - 12.0);
    let walks = (0..200).map(|index| (place(index, -12.0, 0.0), place(index, 11.5, 3.0)));
    let pack = crowd(&format!("{}{}{DOOR}", wall(11.0), storey()), "nav_agent.speed = 5", walks.clone());
    let mut play = pack.play();
    play.eval("world.find('door'):send('activate')");
    let (mut last, mut by_door, mut hashes, mut nearest) = (positions(&play), 0, Vec::new(), f32::MAX);
    let arrived = arrivals(&mut play, 200, 3600, |play| {
        let (now, tick) = (positions(play), play.tick());
        for (from, to) in last.iter().zip(&now) {
            assert!(from.xz().distance(to.xz()) < 0.13 && (from.y - to.y).abs() < 0.35, "from {from} to {to}");
            let is_in_doorway = to.z.abs() < 0.5 && tick < 290;
            assert!(to.x.abs() > 0.3 || to.z > 11.0 || is_in_doorway, "{to} is in the wall at tick {tick}");
            let is_in_stair =
                (5.6..10.0).contains(&to.x) && (-12.0..-8.0).contains(&to.z) && to.y < (to.x - 5.8) * 0.625;
            assert!(!is_in_stair && to.z.abs() < 15.0 && to.x.abs() < 20.0, "{to} is out of bounds");
            by_door += usize::from(from.x < 0.0 && to.x >= 0.0 && is_in_doorway);
        }
        last = now;
        match tick {
            260 => _ = play.eval("world.find('door'):send('activate:release')"),
            270 => play.game.save("closing").unwrap(),
            271..=400 => hashes.push(play.hash()),
            _ if tick % 100 == 0 => nearest = nearest.min(least_distance(&last)),
            _ => {}
        }
    });
    println!("tick {}, {by_door} by the door, never nearer than {nearest}", play.tick());
    assert_eq!(arrived, 200);
    assert!((5..150).contains(&by_door) && nearest > 0.3);
    // Those who came later have nudged the first from their places, and most of the way is made up again.
    let misses = Vec::from_iter(positions(play.ticks(180)).iter().zip(walks).map(|(end, walk)| end.distance(walk.1)));
    assert!(misses.iter().sum::<f32>() < 200.0 * 0.4 && misses.iter().all(|miss| *miss < 2.5), "{misses:?}");

    let mut loaded = pack.play();
    loaded.game.load("closing").unwrap();
    hashes.iter().for_each(|hash| assert_eq!(loaded.ticks(1).hash(), *hash, "at tick {}", loaded.tick()));
    loaded.game.seek(300);
    assert_eq!(loaded.hash(), hashes[300 - 271]);
}

#[test]
fn all_that_are_sent_to_one_place_arrive_around_it() {
    let goal = vec3(6.0, 0.0, 0.0);
    let walks = (0..60u8).map(|index| (vec3(f32::from(index / 10) - 9.0, 0.0, f32::from(index % 10) - 5.0), goal));
    let pack = crowd(&wall(15.0), "nav_agent = {}, behaviours.walker.within = 6", walks);
    let mut play = pack.play();
    assert_eq!(arrivals(&mut play, 60, 1500, |_| ()), 60);
    let ends = positions(play.ticks(120));
    assert!(ends.iter().all(|end| end.x > 0.0 && end.distance(goal) < 6.0) && least_distance(&ends) > 0.6, "{ends:?}");
    assert!(positions(play.ticks(30)).iter().zip(&ends).all(|(later, end)| later.distance(*end) < 0.02));
}

#[test]
fn two_groups_get_past_one_another_in_a_doorway() {
    for (more, count) in [("nav_agent = {}", 40u8), ("nav_agent = {}, character = {}", 12)] {
        let start = |index: u8| vec3(3.0 + f32::from(index / 8), 0.0, f32::from(index / 2 % 4) - 1.5);
        let side = |index: u8| vec3(if index.is_multiple_of(2) { 1.0 } else { -1.0 }, 1.0, 1.0);
        let walks = (0..count).map(|index| (start(index) * side(index), (start(index) + Vec3::X * 4.0) * -side(index)));
        let pack = crowd(&wall(15.0), more, walks);
        let mut play = pack.play();
        assert_eq!(
            arrivals(&mut play, count.into(), 1500, |_| ()),
            usize::from(count),
            "{more}: {:?}",
            positions(&play)
        );
        println!("{more}: tick {}", play.tick());
    }
}
