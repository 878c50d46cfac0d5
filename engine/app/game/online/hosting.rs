//! The host: it lets guests in, takes their input, and tells them every step.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::net::SocketAddr;

use sha2::{Digest, Sha256};

use crate::app::game::Game;
use crate::app::net::link::{FLOODING, Fault, MALFORMED};
use crate::app::net::message::{Arrival, BUILD, Confirmed, Seated, ToGuest, ToHost};
use crate::app::net::packs::{self, FileChange};
use crate::app::net::{Code, LinkId, Listener, News};
use crate::core::data::Diagnostic;
use crate::core::input::{Change, Player, Seat};
use crate::core::pack::{Sources, Stack};
use crate::simulation::{LoadedPacks, Step};

/// Seconds that a guest may be silent in play, and while it loads.
const PATIENCE: f64 = 10.0;
const LOADING_PATIENCE: f64 = 60.0;
/// Seconds that a guest may take to say hello, and to come into play.
const HELLO_SECONDS: f64 = 10.0;
const JOINING_SECONDS: f64 = 600.0;
/// A guest that has been silent for so long gives way to one from the same machine.
const STALE: f64 = 1.0;
/// The fewest seconds from one healing of a guest to the next.
const HEALING_INTERVAL: f64 = 2.0;
/// The most inputs of a guest that wait for their ticks.
pub(super) const MAX_WAITING: usize = 128;
/// An input for a tick that is further ahead was made before a load or a rewind, and is used at once.
const MAX_SECONDS_AHEAD: f64 = 2.0;
const MAX_VERSIONS: usize = 16;

pub(crate) struct Hosting {
    pub(super) listener: Listener,
    guests: BTreeMap<LinkId, Guest>,
    /// The files since they last loaded with no error, up to the latest.
    versions: VecDeque<Stack>,
    /// The [`packs::likeness`] of each pack as hosting began. A guest who has such a pack gets the edits unasked.
    first_packs: BTreeSet<u64>,
}

#[derive(Default)]
struct Guest {
    stage: Stage,
    age: f64,
    machine: u64,
    /// As it has them.
    sources: Sources,
    waiting: VecDeque<(u64, Seated)>,
    /// How many of its inputs the next tick has.
    taken: usize,
    diverged_at: Option<u64>,
    next_healing: f64,
}

#[derive(Default)]
enum Stage {
    #[default]
    Stranger,
    Offered(Stack),
    /// It has been sent a state, and hears every step.
    Loading,
    Playing,
}

impl Guest {
    /// What takes its files to each of these versions in turn.
    fn changes_through<'a>(&mut self, versions: impl Iterator<Item = &'a Stack>) -> Vec<Vec<FileChange>> {
        let changes = versions.map(|stack| {
            let before = std::mem::replace(&mut self.sources, packs::sources_of(stack));
            FileChange::between(&before, &self.sources)
        });
        changes.filter(|changes| !changes.is_empty()).collect()
    }

    fn follows(&self) -> bool {
        matches!(self.stage, Stage::Loading | Stage::Playing)
    }
}

impl Hosting {
    pub(super) fn machines(&self) -> impl Iterator<Item = u64> {
        self.guests.values().map(|guest| guest.machine).filter(|machine| *machine != 0)
    }

    pub(crate) fn note_version(&mut self, loaded: &LoadedPacks) {
        let is_clean = !loaded.assets.diagnostics(0).iter().any(|it| it.is_error() && it.stack.is_empty());
        let dropped = if is_clean { self.versions.len() } else { self.versions.len().saturating_sub(MAX_VERSIONS) };
        self.versions.drain(..dropped);
        self.versions.push_back(loaded.stack().clone());
    }

    /// Passes on a step that the simulation has just taken.
    pub(crate) fn share(&mut self, step: &Step, hash: impl FnOnce() -> Option<u64>) {
        let hash = std::cell::LazyCell::new(hash);
        for (&id, guest) in self.guests.iter_mut().filter(|(_, guest)| guest.follows()) {
            let message = match step {
                Step::Tick(tick) => {
                    let mut confirmed = Confirmed::new(tick, *hash);
                    confirmed.taken = std::mem::take(&mut guest.taken);
                    ToGuest::Tick(confirmed)
                }
                Step::Console(line) => ToGuest::Console(line.clone()),
                Step::Reload(loaded) => {
                    // After a rewind, a guest may have gone back past some of them.
                    let known = self.versions.iter().position(|it| packs::sources_of(it) == guest.sources);
                    let unknown = self.versions.iter().skip(known.map_or(0, |known| known + 1));
                    ToGuest::Reload(guest.changes_through(unknown.chain([loaded.stack()])))
                }
            };
            self.listener.send(id, &message);
        }
        self.listener.flush();
    }
}

impl Game {
    pub(super) fn host(
        &mut self,
        own: Option<SocketAddr>,
        relay: Option<String>,
        code: Option<Code>,
    ) -> Result<(), String> {
        let code = code.map_or_else(Code::random, Ok)?;
        let listener = Listener::open(own, relay.as_deref(), code, self.options.network.line)?;
        let places = listener
            .address
            .iter()
            .map(|at| if at.ip().is_unspecified() { format!("on port {}", at.port()) } else { format!("on {at}") });
        let places =
            Vec::from_iter(places.chain(relay.map(|relay| format!("through the relay {relay}")))).join(" and ");
        self.log.inform(format!("hosting {places}, with the code {}", listener.code));
        let stack = self.simulation.loaded().stack();
        let first_packs = stack.packs().iter().map(packs::likeness).collect();
        self.hosting =
            Some(Hosting { listener, guests: BTreeMap::new(), versions: [stack.clone()].into(), first_packs });
        Ok(())
    }

    pub(super) fn hear_guests(&mut self, seconds: f64) {
        let Some(mut hosting) = self.hosting.take() else { return };
        let news = hosting.listener.poll(seconds);
        for (id, silence) in hosting.listener.silences() {
            let guest = hosting.guests.entry(id).or_default();
            guest.age += seconds;
            let (patience, lifetime) = match guest.stage {
                Stage::Stranger => (PATIENCE, HELLO_SECONDS),
                Stage::Offered(_) | Stage::Loading => (LOADING_PATIENCE, JOINING_SECONDS),
                Stage::Playing => (PATIENCE, f64::INFINITY),
            };
            match (silence > patience, guest.age > lifetime) {
                (true, _) => self.dismiss(&mut hosting, id, "stopped answering"),
                (_, true) => self.dismiss(&mut hosting, id, "took too long to join"),
                _ => {}
            }
        }
        for news in news {
            match news {
                News::Message(id, message) => {
                    if let Err(why) = self.hear_guest(&mut hosting, id, message) {
                        self.dismiss(&mut hosting, id, &why);
                    }
                }
                News::Fault(id, fault) => self.dismiss(&mut hosting, id, fault),
                News::Relay(Ok(())) => self.log.note("the relay has opened a room for this game"),
                News::Relay(Err(why)) => {
                    self.log.warn(format!("the relay {why}, so nobody can join through it"));
                    self.online_problem = Some(format!("the relay {why}"));
                    self.ask(0, crate::core::state::Question::Online);
                }
            }
        }
        for id in Vec::from_iter(hosting.guests.keys().copied()) {
            self.heal_if_due(&mut hosting, id);
        }
        hosting.listener.flush();
        self.hosting = Some(hosting);
    }

    fn name_of(&self, guest: &Guest) -> String {
        let player = self.state().roster().player_at(Seat { machine: guest.machine, index: 0 });
        player.filter(|player| *player != Player::FIRST).map_or("a guest".to_owned(), |player| player.to_string())
    }

    fn dismiss(&mut self, hosting: &mut Hosting, id: LinkId, why: &str) {
        let Some(guest) = hosting.guests.remove(&id) else { return };
        self.log.inform(format!("{} {why}, and is out of the game", self.name_of(&guest)));
        self.see_off(hosting, id, &guest, why);
    }

    fn see_off(&mut self, hosting: &mut Hosting, id: LinkId, guest: &Guest, why: &str) {
        hosting.listener.dismiss(id, &ToGuest::Dismissed(why.to_owned()));
        (guest.machine != 0).then(|| self.seats.vacate(guest.machine));
    }

    fn hear_guest(&mut self, hosting: &mut Hosting, id: LinkId, message: ToHost) -> Result<(), String> {
        let Some(guest) = hosting.guests.get_mut(&id) else { return Ok(()) };
        match (message, &guest.stage) {
            (ToHost::Hello { build, game, token }, Stage::Stranger) => {
                self.greet(hosting, id, (&build, &game), token)?
            }
            (ToHost::Fetch(wanted), Stage::Offered(stack)) => {
                let files = packs::fetched(stack, &wanted).ok_or("asked for too many files")?;
                hosting.listener.send(id, &ToGuest::Files(files));
                (guest.sources, guest.stage) = (packs::sources_of(stack), Stage::Loading);
                self.send_state(hosting, &[id], true);
            }
            (ToHost::Input(tick, seated), Stage::Loading | Stage::Playing) => {
                check(&seated, guest.waiting.len())?;
                guest.waiting.push_back((tick, seated));
                if let Stage::Loading = std::mem::replace(&mut guest.stage, Stage::Playing) {
                    self.log.inform("a guest has joined".to_owned());
                }
            }
            (ToHost::Diverged(tick), Stage::Loading | Stage::Playing) => _ = guest.diverged_at.get_or_insert(tick),
            (ToHost::Bye, _) => {
                let Some(guest) = hosting.guests.remove(&id) else { return Ok(()) };
                guest.follows().then(|| self.log.inform(format!("{} has left", self.name_of(&guest))));
                self.see_off(hosting, id, &guest, "has left");
            }
            _ => return Err(MALFORMED.to_owned()),
        }
        Ok(())
    }

    fn greet(
        &mut self,
        hosting: &mut Hosting,
        id: LinkId,
        (build, game): (&str, &str),
        token: [u8; 16],
    ) -> Result<(), String> {
        if build != BUILD {
            return Err(format!("has the build {} of the engine, where the host has {BUILD}", packs::printable(build)));
        } else if game.to_lowercase() != self.name().to_lowercase() {
            return Err(format!("has the game {}, where the host plays {}", packs::printable(game), self.name()));
        }
        // The state has this number, and every guest has the state, so it must not give the token away.
        let hash = Sha256::digest(token);
        let first = hash[..7].iter().fold(1, |number, byte| number << 8 | u64::from(*byte));
        let silences = hosting.listener.silences();
        let holder = |machine: u64| hosting.guests.iter().find(|(_, it)| it.machine == machine).map(|(id, _)| *id);
        // Two windows on one machine have the same token.
        let is_free = |machine: &u64| holder(*machine).is_none_or(|id| silences.get(&id).is_none_or(|it| *it > STALE));
        let machine = (first..).find(is_free).unwrap_or(first);
        holder(machine).into_iter().for_each(|stale| self.dismiss(hosting, stale, "has joined again"));
        let arriving = hosting.guests.values().filter(|it| matches!(it.stage, Stage::Offered(_) | Stage::Loading));
        if 1 + self.seats.count() + arriving.count() >= self.room() {
            return Err(format!("finds no room in a game for {}", self.room()));
        }
        let stack = hosting.versions[0].clone();
        let latest = self.simulation.loaded().stack().packs().iter().map(packs::likeness);
        let known_as = hosting.first_packs.iter().copied().chain(latest).collect();
        hosting.listener.send(id, &ToGuest::Packs(packs::offers(&stack, &known_as)));
        hosting.guests.entry(id).and_modify(|guest| (guest.machine, guest.stage) = (machine, Stage::Offered(stack)));
        Ok(())
    }

    /// With `from_scratch`, the guests load each version of the files that a broken one may still play as.
    fn send_state(&mut self, hosting: &mut Hosting, to: &[LinkId], from_scratch: bool) {
        let snapshot = self.simulation.snapshot_once();
        for &id in to {
            let (Ok(state), Some(guest)) = (snapshot.to_saved(), hosting.guests.get_mut(&id)) else {
                return self.dismiss(hosting, id, "cannot be sent the game's state");
            };
            let earlier = hosting.versions.iter().filter(|_| from_scratch);
            let versions = guest.changes_through(earlier.chain([snapshot.loaded().stack()]));
            let (preferences, machine) = ((*snapshot.preferences).clone(), guest.machine);
            hosting.listener.send(id, &ToGuest::State(Box::new(Arrival { versions, state, preferences, machine })));
        }
    }

    /// Play goes on from a state that no step led to.
    pub(in crate::app::game) fn share_jump(&mut self) {
        let Some(mut hosting) = self.hosting.take() else { return };
        let followers = Vec::from_iter(hosting.guests.iter().filter(|(_, guest)| guest.follows()).map(|(id, _)| *id));
        (!followers.is_empty()).then(|| self.send_state(&mut hosting, &followers, false));
        self.hosting = Some(hosting);
    }

    fn heal_if_due(&mut self, hosting: &mut Hosting, id: LinkId) {
        let Some(guest) = hosting.guests.get_mut(&id).filter(|guest| guest.age >= guest.next_healing) else { return };
        let Some(tick) = guest.diverged_at.take() else { return };
        guest.next_healing = guest.age + HEALING_INTERVAL;
        let name = self.name_of(guest);
        self.log
            .report(Diagnostic::warning(format!("{name} diverged at tick {tick}, and has the report; it is healed")));
        hosting.listener.send(id, &ToGuest::Evidence(self.dump_of_tick(tick)));
        self.send_state(hosting, &[id], true);
    }

    /// Puts the guests' input for the next tick in their seats.
    pub(in crate::app::game) fn take_guests_input(&mut self) {
        let (next, dt) = (self.state().tick + 1, self.state().dt);
        let is_due = |tick: u64| tick <= next || (tick - next) as f64 * dt > MAX_SECONDS_AHEAD;
        for guest in self.hosting.iter_mut().flat_map(|hosting| hosting.guests.values_mut()) {
            while let Some((_, seated)) = guest.waiting.pop_front_if(|(tick, _)| is_due(*tick)) {
                guest.taken += 1;
                seated.into_iter().for_each(|(index, it)| self.seats.give(Seat { machine: guest.machine, index }, it));
            }
        }
    }
}

/// A guest speaks only for the seats of its own machine, and the host says who joins.
fn check(seated: &Seated, waiting: usize) -> Result<(), Fault> {
    let is_proper = |(index, input): &(u8, crate::core::input::Input)| {
        *index < Player::MAX && !input.changes().iter().any(|change| matches!(change, Change::Join(_)))
    };
    (seated.len() <= Player::MAX.into() && seated.iter().all(is_proper)).then_some(()).ok_or(MALFORMED)?;
    (waiting < MAX_WAITING).then_some(()).ok_or(FLOODING)
}
