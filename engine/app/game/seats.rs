//! The players after the first: who sits where, and what they have done since the last tick.

use std::collections::BTreeMap;

use super::Game;
use crate::app::net::message::Seated;
use crate::app::settings::Settings;
use crate::core::data::{Data, Record};
use crate::core::input::{Change, Input, Player, Seat};
use crate::core::state::State;
use crate::systems::input::{self, Controls};

/// More changes than this wait only while the game stands still, and then only what they add up to is kept.
const MAX_PENDING: usize = 1024;

/// The seats that are taken, at any machine. The simulation is brought in line with this before each tick, so that a
/// load or a rewind makes the right players join and leave.
#[derive(Default)]
pub(super) struct Seats(BTreeMap<Seat, Occupant>);

#[derive(Default)]
struct Occupant {
    /// What the player held and had chosen before `pending`.
    held: Controls,
    settings: Settings,
    pending: Input,
    /// The simulation knows of `held` and `settings`.
    is_known: bool,
}

impl Occupant {
    fn take(&mut self) -> Input {
        self.held.apply(&self.pending);
        for change in self.pending.changes() {
            if let Change::Settings(change) = change
                && let Ok(change) = Settings::from_value(change)
            {
                let both = self.settings.clone().and(&change);
                self.settings = if both.verify().is_ok() { both } else { change };
            }
        }
        std::mem::take(&mut self.pending)
    }
}

impl Seats {
    /// The first input takes the seat, and [`Change::Leave`] gives it up.
    pub(super) fn give(&mut self, seat: Seat, input: Input) {
        if input.changes().contains(&Change::Leave) {
            return drop(self.0.remove(&seat));
        }
        let occupant = self.0.entry(seat).or_default();
        occupant.pending.append(input);
        if occupant.pending.changes().len() > MAX_PENDING {
            occupant.take();
            occupant.is_known = false;
        }
    }

    pub(super) fn vacate(&mut self, machine: u64) {
        self.0.retain(|seat, _| seat.machine != machine);
    }

    pub(super) fn count(&self) -> usize {
        self.0.len()
    }

    /// The simulation has gone to a moment at which other things were held.
    pub(super) fn forget_what_is_known(&mut self) {
        self.0.values_mut().for_each(|occupant| occupant.is_known = false);
    }

    /// For the next tick. A seat for which there is no room waits.
    pub(super) fn take(&mut self, state: &State, room: usize) -> BTreeMap<Player, Input> {
        let gone = state.roster().seated().skip(1).filter(|(_, seat)| !self.0.contains_key(seat));
        let mut inputs = BTreeMap::from_iter(gone.map(|(player, _)| (player, Input::from(Change::Leave))));
        for (&seat, occupant) in &mut self.0 {
            let seated = state.roster().player_at(seat);
            let free = Player::all().take(room).filter(|player| !inputs.contains_key(player));
            let Some(player) = seated.or_else(|| state.roster().number_for(seat, free)) else { continue };
            let mut input = Input::from_iter(seated.is_none().then_some(Change::Join(seat)));
            if !std::mem::replace(&mut occupant.is_known, true) || seated.is_none() {
                let chosen = Some(&occupant.settings).filter(|it| **it != Settings::default());
                input.append(input::reconcile(state.of_player(player), &occupant.held));
                input.append(Input::from_iter(chosen.map(|settings| Change::Settings(settings.to_value()))));
            }
            input.append(occupant.take());
            inputs.extend((!input.is_empty()).then_some((player, input)));
        }
        inputs
    }
}

impl Game {
    /// Gives the next tick what another player at this machine did. The first input of a seat, from 1, lets them join.
    pub fn give(&mut self, seat: u8, input: Input) {
        if !(1..Player::MAX).contains(&seat) || self.playback.is_some() {
            return;
        }
        if !self.is_seated(seat) {
            self.open_settings(seat);
            let &Controls { window_size, dpi, ref labels, .. } = self.timeline.held();
            let window = Controls { window_size, dpi, labels: labels.clone(), ..Controls::default() };
            let mut first = input::reconcile(&Controls::default(), &window);
            first.push(Change::Settings(self.settings_of(seat).to_value()));
            self.local_seats.insert(seat, first);
        }
        self.local_seats.entry(seat).or_default().append(input);
    }

    /// Lets the player of a seat at this machine leave.
    pub fn unseat(&mut self, seat: u8) {
        self.local_seats.entry(seat).and_modify(|input| *input = Change::Leave.into());
    }

    pub(crate) fn is_seated(&self, seat: u8) -> bool {
        self.local_seats.get(&seat).is_some_and(|input| !input.changes().contains(&Change::Leave))
    }

    /// A seat for a device that asks to join, if the game is for several players and has room.
    pub(crate) fn free_seat(&self) -> Option<u8> {
        let (room, state) = (self.manifest().players? as usize, self.state());
        let arriving = self.local_seats.keys().filter(|index| self.player_at(**index).is_none()).count();
        let free = (1..Player::MAX).find(|seat| !self.local_seats.contains_key(seat));
        free.filter(|_| state.players().len() + arriving < room)
    }

    /// The most players that there may be.
    pub(super) fn room(&self) -> usize {
        self.manifest().players.unwrap_or(Player::MAX.into()) as usize
    }

    /// The player of a seat at this machine.
    pub(crate) fn player_at(&self, index: u8) -> Option<Player> {
        self.state().roster().player_at(Seat { machine: self.machine(), index })
    }

    /// The player's seat, if it is at this machine.
    pub(super) fn local_seat(&self, player: Player) -> Option<u8> {
        self.state().roster().seat_of(player).filter(|seat| seat.machine == self.machine()).map(|seat| seat.index)
    }

    /// What the other players at this machine did. They share the window with the first, whose input this is.
    pub(super) fn take_local_inputs(&mut self, first: &Input) -> Seated {
        let is_of_window = |it: &&Change| matches!(it, Change::WindowSize(_) | Change::Dpi(_) | Change::Labels(_));
        let mut seated = Seated::new();
        self.local_seats.retain(|&seat, input| {
            let (input, window) = (std::mem::take(input), first.changes().iter().filter(is_of_window));
            let stays = !input.changes().contains(&Change::Leave);
            seated.extend(Some((seat, input.and(window.cloned().collect()))).filter(|it| !it.1.is_empty()));
            stays
        });
        seated
    }
}
