//! Does what scripts have asked of the program. Online, every machine hears each request, and serves those that are its own.

use super::Game;
use crate::core::input::Player;
use crate::core::state::{Question, Request};

impl Game {
    pub(super) fn take_requests(&mut self) -> Vec<Request> {
        self.simulation.with(|state| std::mem::take(state.queue_mut()))
    }

    pub(super) fn serve(&mut self, requests: Vec<Request>) {
        let (loads, others): (Vec<_>, Vec<_>) =
            requests.into_iter().partition(|request| matches!(request, Request::Load(_)));
        for request in others.into_iter().chain(loads.into_iter().next_back()) {
            match request {
                Request::For(player, request) => self.serve_other(player, *request),
                _ if self.is_guest() => {}
                request => self.serve_first(request),
            }
        }
        self.write_settings_if_changed();
        self.write_store(false);
    }

    /// A replay has what came of saves and loads, and must not write over the player's own. Recorded input after a
    /// rewind does write its saves, since scripts are told that they are on disk.
    fn is_repeating(&self) -> bool {
        self.playback.is_some() || self.timeline.is_repeating()
    }

    fn serve_first(&mut self, request: Request) {
        match request {
            Request::Input(input) => self.pending.input.append(input),
            Request::Ask(question) => self.ask(0, question),
            Request::Save(slot) if self.playback.is_none() => self.save_for_script(slot),
            Request::Remember(pack, key, value) if self.playback.is_none() => self.profile.store.set(pack, key, value),
            _ if self.is_repeating() => {}
            Request::Settings(change) => self.change_settings(0, &change),
            Request::Copy(text) => self.copied = Some(text),
            Request::Quit => self.is_over = true,
            Request::Online(wish) => self.serve_lobby(wish),
            Request::Save(_) | Request::Remember(..) | Request::Leave | Request::For(..) => {}
            Request::Load(slot) => {
                if let Err(diagnostic) = self.load(&slot) {
                    self.pending.failed_load = Some((slot, diagnostic.message.clone()));
                    self.log.report(diagnostic);
                }
            }
        }
    }

    fn serve_other(&mut self, player: Player, request: Request) {
        match (request, self.local_seat(player)) {
            (Request::Input(input), seat) if !self.is_online() => self.give(seat.unwrap_or(player.number() - 1), input),
            (Request::Ask(question @ (Question::Settings | Question::Display)), Some(seat)) => self.ask(seat, question),
            _ if self.is_repeating() => {}
            (Request::Settings(change), Some(seat)) => self.change_settings(seat, &change),
            (Request::Copy(text), Some(_)) => self.copied = Some(text),
            (Request::Leave, Some(0)) => self.leave_host(),
            (Request::Leave, Some(seat)) => self.unseat(seat),
            _ => {}
        }
    }
}
