//! Finds and reports where a guest's state first differed from the host's.

use crate::app::game::Game;
use crate::app::net::Caller;
use crate::app::net::message::{BUILD, ToHost};
use crate::app::net::packs::printable;
use crate::app::save;
use crate::core::data::Diagnostic;
use crate::core::state::State;
use crate::simulation::{Dump, Simulation};

const MAX_DIFFERENCES: usize = 200;
/// Later divergences of one game are logged, and have no file.
const MAX_REPORTS: u64 = 10;

#[derive(Default)]
pub(super) struct Divergence {
    /// From a wrong hash until the host's state comes.
    pub is_unhealed: bool,
    /// The tick of that hash, and the state here after it.
    evidence: Option<(u64, Dump)>,
    pub count: u64,
}

impl Divergence {
    /// Asks the host for its state, unless that is on its way.
    pub(super) fn note(&mut self, simulation: &Simulation, host: &mut Caller) {
        if !std::mem::replace(&mut self.is_unhealed, true) {
            let tick = simulation.state().tick;
            (self.evidence, self.count) = (Some((tick, simulation.dump())), self.count + 1);
            host.send(&ToHost::Diverged(tick));
        }
    }
}

pub(crate) fn first_difference(own: &Dump, right: &Dump) -> String {
    let first = own.differences(right, 1).pop().map(|difference| difference.to_string());
    first.unwrap_or("no entity differs, so a script's own variable or task does".to_owned())
}

impl Game {
    /// The host's state after an earlier tick. The game stays where it is.
    pub(super) fn dump_of_tick(&mut self, tick: u64) -> Option<Dump> {
        let history = self.history.as_mut().filter(|it| !it.is_rewound() && it.range().contains(&tick))?;
        let (now, assets) = (self.simulation.snapshot(), self.simulation.state().assets.clone());
        let known = assets.count_diagnostics();
        let dump = history.seek(&mut self.simulation, tick).ok().map(|()| self.simulation.dump());
        history.invalidate_cursor();
        if let Err(error) = self.simulation.restore(&now) {
            self.log.report(Diagnostic::error(format!("cannot go on after a look at tick {tick}: {error}")));
        }
        assets.withdraw_script_errors(known);
        self.simulation.take_output();
        self.simulation.scripts.take_overrun();
        self.simulation.with(State::clear_queues);
        dump
    }

    pub(super) fn report_divergence(&mut self, divergence: &mut Divergence, hosts: Option<Dump>) {
        let Some((tick, own)) = divergence.evidence.take() else { return };
        let first =
            hosts.as_ref().map_or("the host no longer has that tick".to_owned(), |it| first_difference(&own, it));
        let mut message =
            format!("this game diverged from the host's at tick {tick}: {}; it is healed", printable(&first));
        if divergence.count <= MAX_REPORTS {
            let packs = self.latest.versions().into_iter().map(|(name, version)| format!("pack {name} {version}"));
            let all = hosts.iter().flat_map(|hosts| own.differences(hosts, MAX_DIFFERENCES)).map(|it| it.to_string());
            let system = format!("build {BUILD} on {} {}", std::env::consts::OS, std::env::consts::ARCH);
            let lines = [message.clone(), system].into_iter().chain(packs).chain([String::new()]).chain(all);
            let path = self.profile.folder.join("reports").join(format!("divergence-{tick}.txt"));
            message += &match save::write_atomically(&path, String::from_iter(lines.map(|it| it + "\n")).as_bytes()) {
                Ok(()) => format!(", and the report is {}", path.display()),
                Err(error) => format!(", but the report is not written: {error}"),
            };
        }
        self.log.report(Diagnostic::warning(message));
    }
}
