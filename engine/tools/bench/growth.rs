//! Work that is apt to take time by the square of its size. Each is run at one size and at ten times that.

use super::{BenchResult, Benchmark, Workload, median_of, print, time};
use crate::core::input::Input;

pub(crate) const BENCHMARKS: &[Benchmark] = &[("growth", growth)];

const UNIT: &str = "local Unit = {}
    function Unit:start()
        self:every(0.1, 'finish')
        while true do wait('done', { from = self }) end
    end
    function Unit:finish() signal.send('done') end
    return Unit";

const MAIN: &str = "local Main = { fields = { all = {}, values = {} } }
    function Main:slow() wait(0.1) end
    function Main:follow(task: any) wait(task) end
    function Main:update()
        for _, root in self.all do root.position += vector.create(0.01, 0, 0) end
    end
    return Main";

/// Each one's name, its smaller size `n`, and a line that sets it going.
const CASES: [(&str, usize, &str); 4] = [
    ("listeners", 300, "for _ = 1, n do world.spawn({ behaviours = { 'unit' } }) end"),
    ("tweens", 300, "for i = 1, n do main.values[`v{i}`] = 0 main:tween(`values.v{i}`, 1, 0.4) end"),
    ("waiters", 1000, "local task = main:slow() for _ = 1, n do main:follow(task) end"),
    (
        "deep_bodies",
        20,
        "for chain = 1, 10 do
            local link = world.spawn({ position = { 0, 0, chain * 5 } })
            main.all[chain] = link
            for _ = 1, n do link = world.spawn({ parent = link, position = { 0, 2, 0 }, body = { kind = 'kinematic' } }) end
        end",
    ),
];

/// The times are those of the line and 60 ticks.
fn growth() -> BenchResult {
    for (name, size, line) in CASES {
        let mut times = [(size, Vec::new()), (size * 10, Vec::new())];
        for _ in 0..5 {
            for (size, times) in &mut times {
                let mut workload = Workload::new(&[("scripts/unit.lua", UNIT), ("scripts/main.lua", MAIN)])?;
                let (game, mut answer) = (&mut workload.game, Ok(String::new()));
                times.push(time(|| {
                    answer = game.evaluate(&format!("local n, main = {size}, game.pack('bench') {line}"));
                    (0..60).for_each(|_| game.tick(Input::default()));
                }));
                answer?;
                workload.check()?;
            }
        }
        times.into_iter().for_each(|(size, times)| print(&format!("growth_{name}_{size}"), median_of(times)));
    }
    Ok(())
}
