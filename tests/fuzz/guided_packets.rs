//! The target of `tools/fuzz packets`, for libFuzzer. See `packets.rs`.
#![no_main]

mod packets;

use std::path::Path;

fn write_seeds(folder: &Path) {
    for (index, seed) in packets::seeds().into_iter().enumerate() {
        std::fs::write(folder.join(format!("seed{index}")), seed).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(
    init: std::env::var_os("TALLOW_CORPUS").inspect(|folder| write_seeds(folder.as_ref())),
    |input: &[u8]| {
        packets::try_input(input);
    }
);
