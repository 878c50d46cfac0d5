//! A guest's way into a game and out of it: the packs, the first state, and the end.

use std::fs;

use super::following::Following;
use crate::app::game::Game;
use crate::app::net::message::{Arrival, BUILD, ToGuest, ToHost};
use crate::app::net::packs::{self, Comparison, FileChange};
use crate::app::net::{self, Caller, Code};
use crate::app::save;
use crate::core::data::Diagnostic;
use crate::core::pack::{Sources, Stack};
use crate::simulation::Simulation;

/// The slot that a guest's game goes to when its host is gone.
const SLOT: &str = "online";
/// Of the secret by which a host knows this machine again.
const TOKEN_FILE: &str = "player.id";

pub(crate) struct Joining {
    pub(super) caller: Caller,
    address: String,
    /// Until the player agrees to fetch what differs.
    comparison: Option<Comparison>,
    /// The host's files, as of the last step that was followed.
    pub(super) sources: Sources,
    /// Once the host's state has come.
    pub(super) following: Option<Following>,
}

/// How a guest's game has gone so far.
#[derive(Clone, Debug, Default)]
pub struct GuestStatistics {
    /// The last tick that the host has confirmed.
    pub confirmed: u64,
    /// The seconds to the host and back.
    pub round_trip: f64,
    /// The ticks between the player's input and its showing.
    pub input_delay: u64,
    /// How many times a guess was wrong.
    pub rollbacks: u64,
    /// How many of the host's hashes were compared.
    pub hashes: u64,
    /// How many of those differed.
    pub divergences: u64,
    /// The bytes sent and received, with their headers.
    pub traffic: [u64; 2],
}

/// How a guest's game ends.
pub(super) enum Ending {
    Left,
    HostEnded,
    Failed(String),
}

impl Game {
    /// Whether the host's game is running here.
    pub fn is_guest(&self) -> bool {
        self.following().is_some()
    }

    pub(super) fn following(&self) -> Option<&Following> {
        self.joining.as_ref()?.following.as_ref()
    }

    pub(in crate::app::game) fn machine(&self) -> u64 {
        self.following().map_or(0, |following| following.machine)
    }

    /// `None` unless this is a guest.
    pub fn guest_statistics(&self) -> Option<GuestStatistics> {
        let (caller, following) = (&self.joining.as_ref()?.caller, self.following()?);
        Some(GuestStatistics {
            round_trip: caller.round_trip(),
            traffic: caller.traffic(),
            ..following.statistics.clone()
        })
    }

    fn token(&self) -> Result<[u8; 16], String> {
        let path = self.profile.folder.join(TOKEN_FILE);
        let kept = fs::read(&path).ok().and_then(|bytes| bytes.try_into().ok());
        // Without the file, the player only gets another number next time.
        kept.map_or_else(|| net::secret().inspect(|token| _ = save::write_atomically(&path, token)), Ok)
    }

    pub(super) fn join(&mut self, address: &str, code: &Code) -> Result<(), String> {
        let hello = ToHost::Hello { build: BUILD.to_owned(), game: self.name().to_owned(), token: self.token()? };
        let caller = Caller::open(address, code, self.options.network.line, hello)?;
        let (address, (comparison, sources, following)) = (address.to_owned(), Default::default());
        self.joining = Some(Joining { caller, address, comparison, sources, following });
        Ok(())
    }

    /// What a window shows while there is no game yet.
    pub(crate) fn joining_notice(&self) -> Option<String> {
        self.joining.as_ref().filter(|_| !self.has_started).map(|joining| format!("Joining {}…", joining.address))
    }

    /// What the player is asked before the host's packs are fetched. No script can answer it.
    pub fn question_of_packs(&self) -> Option<String> {
        let comparison = self.joining.as_ref()?.comparison.as_ref()?;
        let size = comparison.bytes.div_ceil(1000);
        Some(format!(
            "The host plays with {}. Fetch the host's files ({size} kB)?",
            comparison.mismatches.join(", and ")
        ))
    }

    /// Answers [`Game::question_of_packs`].
    pub fn answer_of_packs(&mut self, agrees: bool) {
        let Some(joining) = &mut self.joining else { return };
        match joining.comparison.take() {
            Some(comparison) if agrees => {
                joining.sources = comparison.sources;
                joining.caller.send(&ToHost::Fetch(comparison.wanted));
            }
            Some(Comparison { mismatches, .. }) => {
                let hint = if self.options.network.ends_with_host { "; --fetch takes the host's files" } else { "" };
                self.end_joining(Ending::Failed(format!("the host plays with {}{hint}", mismatches.join(", and "))));
            }
            None => {}
        }
    }

    pub(in crate::app::game) fn leave_host(&mut self) {
        self.is_leaving = true;
    }

    pub(super) fn hear_host(&mut self, seconds: f64) {
        let Some(mut joining) = self.joining.take() else { return };
        let heard = joining.caller.poll(seconds).map_err(Ending::Failed);
        let outcome = heard.and_then(|messages| messages.into_iter().try_for_each(|it| self.take(&mut joining, it)));
        if let Some(following) = &mut joining.following {
            following.after_exchange(seconds, joining.caller.round_trip(), self.state().dt);
        }
        joining.caller.flush();
        let is_agreed =
            self.options.network.fetches || joining.comparison.as_ref().is_some_and(|it| it.mismatches.is_empty());
        self.joining = Some(joining);
        match outcome {
            Err(ending) => self.end_joining(ending),
            Ok(()) if std::mem::take(&mut self.is_leaving) => self.end_joining(Ending::Left),
            Ok(()) if is_agreed || self.options.network.ends_with_host => self.answer_of_packs(is_agreed),
            Ok(()) => {}
        }
    }

    fn take(&mut self, joining: &mut Joining, message: ToGuest) -> Result<(), Ending> {
        match (message, &mut joining.following) {
            (ToGuest::Dismissed(why), _) => {
                return Err(Ending::Failed(format!("the host says that this machine {}", packs::printable(&why))));
            }
            (ToGuest::Ended, _) => return Err(Ending::HostEnded),
            (ToGuest::Evidence(dump), Some(following)) => self.report_divergence(&mut following.divergence, dump),
            (step, Some(following)) => following.queue(step)?,
            (ToGuest::Packs(offers), None) => {
                // A mod that the player has switched off need not be fetched.
                let comparison = Comparison::of(
                    &offers,
                    &Stack::new(&self.profile.installed, Some(self.latest.stack()), &mut Vec::new()),
                );
                if comparison.bytes > packs::MAX_FETCHED {
                    let (what, limit) = (comparison.mismatches.join(", and "), packs::MAX_FETCHED >> 20);
                    return Err(Ending::Failed(format!("the host plays with {what}; over {limit} MB differ")));
                }
                comparison
                    .unused
                    .iter()
                    .for_each(|name| self.log.note(format!("the host plays without the mod {name}")));
                joining.comparison = Some(comparison);
            }
            (ToGuest::Files(files), None) if joining.comparison.is_none() => {
                FileChange::apply(files, &mut joining.sources)
            }
            (ToGuest::State(arrival), None) if joining.comparison.is_none() => {
                let machine = arrival.machine;
                self.arrive(&mut joining.sources, *arrival, true)?;
                self.finish_recording();
                (self.local_seats, self.seats, self.pending, self.questions) = Default::default();
                joining.following = Some(Following::new(machine, self.state().tick, self.first_input_as_guest()));
                self.log.inform(format!("joined the game at {}", joining.address));
            }
            _ => return Err(Ending::Failed(format!("the host {}", net::link::MALFORMED))),
        }
        Ok(())
    }

    /// Takes up a state of the host's. One under other files needs a simulation of its own, as a new process would have.
    pub(super) fn arrive(&mut self, sources: &mut Sources, arrival: Arrival, is_first: bool) -> Result<(), Ending> {
        let failed = |why: String| Ending::Failed(format!("the host's game does not load here: {why}"));
        let (Arrival { versions, state, preferences, .. }, before) = (arrival, self.state().tick);
        if is_first || !versions.is_empty() {
            let made = Simulation::new(&self.options.registry, sources.clone(), Vec::new(), false);
            let mut simulation = made.map_err(|diagnostic| failed(diagnostic.message))?;
            for changes in versions {
                FileChange::apply(changes, sources);
                simulation.install(&simulation.load(sources.clone(), Vec::new(), simulation.loaded()));
            }
            simulation.resume_saved(state, preferences.into(), true).map_err(|error| failed(error.to_string()))?;
            self.latest = simulation.loaded().clone();
            self.options.loads_in_background.then(|| self.latest.assets.enable_read_ahead());
            (self.history, self.has_started) = (None, true);
            self.simulation = simulation;
        } else {
            self.simulation.resume_saved(state, preferences.into(), true).map_err(|error| failed(error.to_string()))?;
        }
        // A healing goes on from about the same moment, and should not be seen or heard.
        if is_first || self.state().tick.abs_diff(before) as f64 * self.state().dt > 2.0 {
            self.particles.reset();
            self.audio.reset();
        }
        self.simulation.take_output();
        self.take_requests();
        Ok(())
    }

    /// An earlier game's save is never written over.
    fn free_slot(&self) -> String {
        let mut slots = [SLOT.to_owned()].into_iter().chain((2..).map(|number| format!("{SLOT} {number}")));
        slots.find(|slot| !save::slot_path(&self.profile.folder, slot).exists()).unwrap_or_default()
    }

    pub(super) fn end_joining(&mut self, ending: Ending) {
        let (was_guest, is_failure) = (self.is_guest(), matches!(ending, Ending::Failed(_)));
        let slot = self.free_slot();
        let saved =
            (was_guest && !matches!(ending, Ending::Left)).then(|| self.settle().and_then(|()| self.save(&slot)));
        self.close_network();
        was_guest.then(|| self.local_seats.clear());
        let what = match ending {
            Ending::Left => "you have left the game".to_owned(),
            Ending::HostEnded => "the host has ended the game".to_owned(),
            Ending::Failed(why) if was_guest => format!("the game is cut off: {why}"),
            Ending::Failed(why) => format!("cannot join: {why}"),
        };
        let message = match saved {
            Some(Ok(())) => format!("{what}; it is saved in the slot \"{slot}\""),
            Some(Err(diagnostic)) => format!("{what}; {}", diagnostic.message),
            None => what,
        };
        if self.options.network.ends_with_host {
            self.is_over = true;
            return if is_failure { self.log.report(Diagnostic::error(message)) } else { self.log.note(message) };
        }
        if (was_guest || !self.has_started) && self.restart(None).is_err() {
            self.is_over = true;
        }
        self.log.warn(message.clone());
        self.online_problem = Some(message);
        self.ask(0, crate::core::state::Question::Online);
    }
}
