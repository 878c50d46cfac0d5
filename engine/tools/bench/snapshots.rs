//! What rollback does in every frame, each part beside the tick of the same game.

use std::collections::VecDeque;
use std::error::Error;
use std::hint::black_box;

use super::scripts::{BEHAVIOUR, IDLE, behaviours, scene};
use super::{BenchResult, Benchmark, Workload, median_of, print, time};
use crate::app::game::Options;
use crate::core::state::Tick;
use crate::simulation::{Snapshot, Step};

pub(crate) const BENCHMARKS: &[Benchmark] = &[("rollback", rollback)];

/// How many ticks each rollback undoes.
const DEPTH: usize = 8;
/// The games take turns, so that other load on the machine affects all alike.
const TURNS: usize = 8;
const FRAMES_A_TURN: usize = 10;

/// A game that goes back [`DEPTH`] ticks in every frame, and the times that it has taken.
struct Rollback {
    workload: Workload,
    /// One for each of the last ticks.
    kept: VecDeque<Snapshot>,
    ticks: Vec<f64>,
    snapshots: Vec<f64>,
    restores: Vec<f64>,
    hashes: Vec<f64>,
}

impl Rollback {
    fn new(mut workload: Workload) -> Result<Rollback, Box<dyn Error>> {
        workload.median_tick(60)?;
        let (kept, [ticks, snapshots, restores, hashes]) = Default::default();
        Ok(Rollback { workload, kept, ticks, snapshots, restores, hashes })
    }

    fn take_turn(&mut self) -> BenchResult {
        let (simulation, step) = (self.workload.game.simulation_mut(), Step::Tick(Tick::default()));
        // These ticks have no snapshot between them to empty the processor's cache.
        self.ticks.extend((0..4 * FRAMES_A_TURN).map(|_| time(|| _ = simulation.apply(&step))));
        for _ in 0..FRAMES_A_TURN {
            simulation.apply(&step);
            self.hashes.push(time(|| _ = black_box(simulation.hash())));
        }
        self.kept = [simulation.snapshot()].into();
        for _ in 0..FRAMES_A_TURN {
            let mut restored = Ok(());
            self.restores.push(time(|| restored = simulation.restore(&self.kept[0])));
            for place in 1..=DEPTH {
                simulation.apply(&step);
                // With the freeing of the one that it replaces.
                self.snapshots.push(time(|| match self.kept.get_mut(place) {
                    Some(kept) => *kept = simulation.snapshot(),
                    None => self.kept.push_back(simulation.snapshot()),
                }));
            }
            self.kept.pop_front();
            restored?;
        }
        self.workload.check()
    }

    fn print(self, name: &str) {
        let [tick, snapshot, restore, hash] = [self.ticks, self.snapshots, self.restores, self.hashes].map(median_of);
        let parts = [("tick", tick), ("snapshot", snapshot), ("restore", restore), ("hash", hash)];
        parts.into_iter().for_each(|(part, milliseconds)| print(&format!("{name}_{part}"), milliseconds));
        print(name, snapshot + restore);
    }
}

fn in_turns<const N: usize>(mut games: [(&str, Rollback); N]) -> BenchResult {
    for _ in 0..TURNS {
        games.iter_mut().try_for_each(|(_, game)| game.take_turn())?;
    }
    games.into_iter().for_each(|(name, game)| game.print(name));
    Ok(())
}

/// `swarm` alone, among 100,000 idle entities, and over a solid mesh of half a million triangles.
fn rollback() -> BenchResult {
    let ground = "[entities.ground]\nmesh.model = 'models/ground.gltf'\nbody = { kind = 'fixed', shape = 'mesh' }\n";
    let (model, buffer) = hills(500);
    let files = [
        ("scenes/main.toml", (scene("behaviours.agent", 1, 0) + ground).into_bytes()),
        ("scripts/agent.lua", BEHAVIOUR.into()),
        ("models/ground.gltf", model.into_bytes()),
        ("models/ground.bin", buffer),
    ];
    in_turns([
        ("rollback", Rollback::new(behaviours(BEHAVIOUR, 1, 0, Options::default())?)?),
        ("rollback_idle", Rollback::new(behaviours(BEHAVIOUR, 1, IDLE, Options::default())?)?),
        ("rollback_mesh", Rollback::new(Workload::of_bytes(&files, Options::default())?)?),
    ])
}

/// The glTF file and the buffer of a grid of so many squares each way.
fn hills(side: u32) -> (String, Vec<u8>) {
    let grid = |count: u32| (0..count * count).map(move |index| (index % count, index / count));
    let points =
        Vec::from_iter(grid(side + 1).map(|(x, z)| [x as f32, ((x * 7 + z * 13) % 10) as f32 / 10.0, z as f32]));
    let corners = grid(side).map(|(x, z)| z * (side + 1) + x);
    let indices = Vec::from_iter(corners.map(|at| [at, at + side + 1, at + 1, at + 1, at + side + 1, at + side + 2]));
    let buffer = [bytemuck::cast_slice::<_, u8>(&points), bytemuck::cast_slice(&indices)].concat();
    let start = size_of_val(&*points);
    let model = serde_json::json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": points.len(), "type": "VEC3", "min": [0, 0, 0], "max": [side, 1, side] },
            { "bufferView": 1, "componentType": 5125, "count": indices.len() * 6, "type": "SCALAR" },
        ],
        "bufferViews": [
            { "buffer": 0, "byteLength": start },
            { "buffer": 0, "byteOffset": start, "byteLength": buffer.len() - start },
        ],
        "buffers": [{ "uri": "ground.bin", "byteLength": buffer.len() }],
    });
    (model.to_string(), buffer)
}
