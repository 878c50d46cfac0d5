//! The `sound_bus` component: effects on all the sounds of a group.

use super::Group;
use crate::core::data::{DataError, Rule};
use crate::core::world::Component;

crate::record! {
    /// Puts effects on every sound of a group. Of several on one group, volumes multiply and the strongest effect holds.
    pub(crate) struct Bus {
        /// The sounds that it works on. With "master", that is all of them.
        group: Group = Group::Master,
        /// When off, it does nothing.
        enabled: bool = true,
        /// Apart from the player's own volume for the group.
        volume: f32 = 1.0 => 0.0..=10.0,
        /// Hertz above which sound is muffled, by 12 dB an octave. At the most, nothing is.
        low_pass: f32 = Bus::OPEN => 20.0..=Bus::OPEN,
        /// How loud the echo of a room is, beside the sound itself.
        reverb: f32 = 0.0 => 0.0..=1.0,
        /// Seconds in which that echo falls by 60 dB.
        reverb_time: f32 = 1.5 => 0.1..=30.0,
        /// It gets quieter while this other group sounds, as music does under speech.
        duck_under: Option<Group> = None,
        /// The share of its volume that is left then.
        duck_volume: f32 = 0.3 => 0.0..=1.0,
        /// Seconds that it takes to come back.
        duck_release: f32 = 0.6 => Rule::Positive,
    }
    verify = |bus| match bus.duck_under {
        Some(other) if [other, bus.group].contains(&Group::Master) || other == bus.group => {
            Err(DataError::new("a group ducks under another one, and neither may be \"master\"").at("duck_under"))
        }
        _ => Ok(()),
    };
}

impl Bus {
    /// The `low_pass` that lets everything through.
    pub(crate) const OPEN: f32 = 20_000.0;
}

impl Component for Bus {
    const NAME: &'static str = "sound_bus";
}
