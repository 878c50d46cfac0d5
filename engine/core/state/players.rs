//! Who is playing, and the state that each player has one of.
//!
//! Code that reads such state gets that of the *acting* player. That is player 1, but within [`State::as_player`].

use std::collections::BTreeMap;

use super::{Registry, SavedSystem, State, SystemState, Tick};
use crate::core::data::{Data, DataError, Digest, Record, Value};
use crate::core::input::{Change, Player, Seat};

/// The players after the first, those who have left among them.
#[derive(Clone, Default)]
pub(crate) struct Roster(BTreeMap<Player, Member>);

#[derive(Clone, Copy)]
struct Member {
    seat: Seat,
    is_here: bool,
}

crate::record! {
    struct SavedMember {
        player: Player = Player::FIRST,
        /// In decimal, since a number has too few digits.
        machine: String = String::new(),
        index: u32 = 0 => 0..=255,
        is_here: bool = false,
    }
}

impl Roster {
    /// Those who are here, in order.
    pub(crate) fn seated(&self) -> impl Iterator<Item = (Player, Seat)> + Clone {
        let others = self.0.iter().filter(|(_, it)| it.is_here).map(|(player, it)| (*player, it.seat));
        [(Player::FIRST, Seat::default())].into_iter().chain(others)
    }

    pub(crate) fn seat_of(&self, player: Player) -> Option<Seat> {
        self.seated().find(|it| it.0 == player).map(|it| it.1)
    }

    pub(crate) fn player_at(&self, seat: Seat) -> Option<Player> {
        self.seated().find(|it| it.1 == seat).map(|it| it.0)
    }

    /// The number for a newcomer, of those that are `free`: the one that the seat had, or else one that nobody has had.
    pub(crate) fn number_for(&self, seat: Seat, free: impl Iterator<Item = Player>) -> Option<Player> {
        let is_usual = |player: &Player| seat == Seat::local(player.number() - 1);
        free.filter(|player| self.seat_of(*player).is_none()).min_by_key(|player| match self.0.get(player) {
            Some(member) if member.seat == seat => 0,
            None if is_usual(player) => 1,
            None => 2,
            Some(_) => 3,
        })
    }
}

impl SystemState for Roster {
    const NAME: &'static str = "players";

    fn save(&self) -> Value {
        let save = |(&player, &Member { seat, is_here })| {
            SavedMember { player, machine: format!("{}", seat.machine), index: seat.index.into(), is_here }.to_value()
        };
        Value::List(self.0.iter().map(save).collect())
    }

    fn restore(state: &mut State, saved: &SavedSystem) -> Result<(), DataError> {
        for SavedMember { player, machine, index, is_here } in Vec::from_value(saved.data)? {
            let machine =
                machine.parse().map_err(|_| DataError::expected("a machine's number", &machine.to_value()))?;
            let member = Member { seat: Seat { machine, index: index as u8 }, is_here };
            state.systems.get_mut::<Roster>().0.extend((player != Player::FIRST).then_some((player, member)));
        }
        Ok(())
    }

    /// Where players sit is left out, so that a game has the same hash on one screen as online.
    fn hash(&self, digest: Digest) -> Digest {
        self.seated().skip(1).fold(digest, |digest, (player, _)| digest.word(player.number().into()))
    }

    fn copy(&self) -> Option<Roster> {
        Some(self.clone())
    }
}

/// A system's state of which each player has one. Player 1's is registered as any other state is.
pub(crate) trait PerPlayer: Record {
    /// The key, in a save, of the other players' states.
    const OTHERS: &'static str;

    fn hash_of_one(&self, digest: Digest) -> Digest {
        self.digest(digest)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Others<T> {
    pub all: BTreeMap<Player, T>,
    /// Stands for those that are not there.
    blank: T,
}

impl<T: PerPlayer> SystemState for Others<T> {
    const NAME: &'static str = T::OTHERS;

    fn save(&self) -> Value {
        Value::Table(self.all.iter().map(|(player, it)| (player.number().to_string(), it.to_value())).collect())
    }

    fn restore(state: &mut State, saved: &SavedSystem) -> Result<(), DataError> {
        let mut by_number = BTreeMap::<String, T>::from_value(saved.data)?;
        let all = Player::all().skip(1).filter_map(|it| Some((it, by_number.remove(&it.number().to_string())?)));
        state.systems.get_mut::<Others<T>>().all = all.collect();
        Ok(())
    }

    fn hash(&self, digest: Digest) -> Digest {
        self.all.iter().fold(digest, |digest, (player, it)| it.hash_of_one(digest.word(player.number().into())))
    }

    fn copy(&self) -> Option<Others<T>> {
        Some(self.clone())
    }
}

impl State {
    /// Those who are here, in order.
    pub fn players(&self) -> Vec<Player> {
        self.roster().seated().map(|(player, _)| player).collect()
    }

    pub(crate) fn roster(&self) -> &Roster {
        self.systems.get()
    }

    /// The player on whose behalf a binding such as `input.player(2).held` is running; otherwise player 1.
    pub fn acting_player(&self) -> Player {
        self.acting.get()
    }

    pub(crate) fn as_player<R>(&self, player: Player, work: impl FnOnce() -> R) -> R {
        let before = self.acting.replace(player);
        let result = work();
        self.acting.set(before);
        result
    }

    pub(crate) fn as_player_mut<R>(&mut self, player: Player, work: impl FnOnce(&mut State) -> R) -> R {
        let before = self.acting.replace(player);
        let result = work(self);
        self.acting.set(before);
        result
    }

    /// The acting player and the others at that machine, in the order of their seats.
    pub(crate) fn players_at_machine(&self) -> Vec<Player> {
        let Some(own) = self.roster().seat_of(self.acting_player()) else { return vec![self.acting_player()] };
        let mut seated = Vec::from_iter(self.roster().seated().filter(|(_, seat)| seat.machine == own.machine));
        seated.sort_by_key(|(_, seat)| *seat);
        seated.into_iter().map(|(player, _)| player).collect()
    }

    /// The acting player's.
    pub(crate) fn own<T: PerPlayer>(&self) -> &T {
        self.of_player(self.acting_player())
    }

    pub(crate) fn of_player<T: PerPlayer>(&self, player: Player) -> &T {
        if player == Player::FIRST {
            return self.systems.get();
        }
        let others = self.systems.get::<Others<T>>();
        others.all.get(&player).unwrap_or(&others.blank)
    }

    pub(crate) fn own_mut<T: PerPlayer>(&mut self) -> &mut T {
        match self.acting_player() {
            Player::FIRST => self.systems.get_mut(),
            player => self.systems.get_mut::<Others<T>>().all.entry(player).or_default(),
        }
    }

    /// Runs `work` as each player who is here, or has a `T` from before.
    pub(crate) fn for_each_player<T: PerPlayer>(&mut self, mut work: impl FnMut(&mut State)) {
        let others = &self.systems.get::<Others<T>>().all;
        let is_known = |player: &Player| others.contains_key(player) || self.roster().seat_of(*player).is_some();
        for player in smallvec::SmallVec::<[Player; 8]>::from_iter(Player::all().filter(is_known)) {
            self.as_player_mut(player, &mut work);
        }
    }
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add_custom_state::<Roster>();
    registry.add_input_step(join_and_leave);
    let doc =
        "The numbers of the players who are here, in order. \"player_joined\" and \"player_left\" tell of changes.";
    registry.api().property("game.players", doc, State::players);
}

fn join_and_leave(state: &mut State, tick: &Tick) {
    for (&player, input) in tick.others.iter().filter(|(player, _)| **player != Player::FIRST) {
        for change in input.changes() {
            let members = &mut state.systems.get_mut::<Roster>().0;
            let signal = match (change, members.get_mut(&player).filter(|it| it.is_here)) {
                (&Change::Join(seat), None) => {
                    members.insert(player, Member { seat, is_here: true });
                    "player_joined"
                }
                (Change::Leave, Some(member)) => {
                    member.is_here = false;
                    "player_left"
                }
                _ => continue,
            };
            state.broadcast(signal, player.to_value());
        }
    }
}
