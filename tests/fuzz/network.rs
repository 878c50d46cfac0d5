//! Real messages of a host and a guest, changed.

use crate::cases;
use crate::peers::Peers;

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
