//! Real messages of a host and a guest, changed.

use crate::peers::Peers;
use crate::{cases, packets};

#[test]
fn no_bytes_from_a_peer_harm_the_game() {
    let seeds = Peers::seeds();
    cases::run("network", 150, &["dropped", "stayed"], Peers::new, |peers, case| {
        let seed = &seeds[case.random.below(seeds.len())];
        let mut input = seed[1..].to_vec();
        case.random.mutate_bytes(&mut input);
        input.insert(0, seed[0]);
        case.note(format_args!("{input:?}"));
        case.count(if peers.try_input(&input) { "stayed" } else { "dropped" }, 1);
    });
}

#[test]
fn no_packets_harm_a_link_or_a_relay() {
    assert!(packets::seeds().iter().all(|seed| packets::try_input(seed)));
    cases::run("packets", 600, &["refused", "passed"], packets::seeds, |seeds, case| {
        let mut input = seeds[case.random.below(seeds.len())].clone();
        case.random.mutate_bytes(&mut input);
        case.note(format_args!("{input:?}"));
        case.count(if packets::try_input(&input) { "passed" } else { "refused" }, 1);
    });
}
