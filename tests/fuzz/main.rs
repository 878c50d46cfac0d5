//! Seeded fuzzing of the parsers written here and of the Lua API. Whatever comes in, nothing panics, aborts, hangs
//! or takes memory without bound, and a refusal is a message.
//!
//! A case is its seed, so it is the same on every machine. Each target runs a few by default. For more, or for one:
//!
//! ```sh
//! TALLOW_FUZZ_CASES=5000 TALLOW_FUZZ_SEED=1000 cargo test --test fuzz saves:: -- --nocapture
//! ```

#[path = "../common/mod.rs"]
mod common;
#[path = "../lua/generate.rs"]
#[allow(dead_code, reason = "only the tasks of a program are used here")]
mod generate;
#[path = "../common/heap.rs"]
mod heap;
#[path = "../ogre/support.rs"]
#[allow(dead_code, reason = "only the writing of files is used here")]
mod ogre;

#[path = "../online/meddler.rs"]
mod meddler;
#[path = "../online/party.rs"]
#[allow(dead_code, reason = "only a host, a guest and the meddler are used here")]
mod party;

mod api;
mod arguments;
mod cases;
mod findings;
mod graph;
mod importers;
mod layout;
mod mutate;
mod network;
mod packets;
mod peers;
mod replays;
mod rewriter;
mod saves;
mod solver;
mod stage;
