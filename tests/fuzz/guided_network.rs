//! The target of `tools/fuzz network`, for libFuzzer. See `peers.rs`.
#![no_main]

#[path = "../common/pack.rs"]
#[allow(dead_code, reason = "only a pack is used here")]
mod common;
#[path = "../online/meddler.rs"]
mod meddler;
#[path = "../online/party.rs"]
#[allow(dead_code, reason = "only a host, a guest and the meddler are used here")]
mod party;
mod peers;

use std::cell::RefCell;
use std::path::Path;

use peers::Peers;

fn write_seeds(folder: &Path) {
    (0..)
        .zip(Peers::seeds())
        .for_each(|(index, seed)| std::fs::write(folder.join(format!("seed{index}")), seed).unwrap());
}

thread_local!(static PEERS: RefCell<Peers> = RefCell::new(Peers::new()));

libfuzzer_sys::fuzz_target!(
    init: std::env::var_os("TALLOW_CORPUS").inspect(|folder| write_seeds(folder.as_ref())),
    |input: &[u8]| {
        PEERS.with_borrow_mut(|peers| peers.try_input(input));
    }
);
