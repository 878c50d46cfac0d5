//! Audio: outside the simulation, which gives orders and never reads back. [`Audio::step`] works out from the world
//! how loud each voice is in each ear, and the mixer, which knows nothing of the world, turns that into samples.

mod clip;
mod container;
mod decoder;
#[cfg(feature = "sound")]
mod device;
mod mixer;
mod output;
mod resampler;
mod sound;
mod speakers;
mod stream;
mod wav;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use clip::Clip;
#[cfg(feature = "sound")]
use device::System;
pub use mixer::MAX_VOICES;
use mixer::{Mixer, Voice, VoiceId};
use output::Output;
#[cfg(not(feature = "sound"))]
use output::System;
pub use output::{Devices, Feed};
pub use sound::{Group, PlayOptions, Sound, SoundClock};

use crate::asset::Ref;
use crate::data::Entity;
use crate::registry::Registry;
use crate::simulation::State;
use crate::world::Pose;

/// An order from a script.
pub enum Command {
    /// Plays a clip once, from `source` for as long as that lives.
    Play { clip: Ref<Clip>, options: PlayOptions, source: Option<Entity> },
    /// Ends what [`Command::Play`] began: of one clip, or of all.
    Stop(Option<Ref<Clip>>),
}

/// The default opens no device; what it would play comes from [`Audio::render`].
#[derive(Default)]
pub struct Audio {
    mixer: Arc<Mutex<Mixer>>,
    /// The clips that are playing once, by their number.
    shots: BTreeMap<u64, Shot>,
    shots_fired: u64,
    output: Option<Output>,
}

struct Shot {
    clip: Arc<Clip>,
    options: PlayOptions,
    source: Option<Entity>,
}

impl Audio {
    /// Plays through the system's default sound device, whenever there is one.
    pub fn open() -> Audio {
        Audio::through(System)
    }

    /// Plays through the default one of `devices`, whenever there is one.
    pub fn through(devices: impl Devices + 'static) -> Audio {
        let mut audio = Audio::default();
        audio.output.insert(Output::new(Box::new(devices))).follow(&audio.mixer, 0.0);
        audio
    }

    /// What the log should be told of the device, each thing once.
    pub fn take_note(&mut self) -> Option<String> {
        self.output.as_mut()?.note.take()
    }

    /// Runs after each tick that is shown, and once after the first scene starts. Orders are in `state`.
    pub fn step(&mut self, state: &State) {
        if self.output.as_mut().is_some_and(|output| !output.follow(&self.mixer, state.dt)) {
            // Sounds must not pile up for a device that comes later. Their files still load, for their errors.
            state.sounds.iter().for_each(|command| self.obey(state, command));
            loops(state, &Pose::IDENTITY);
            self.shots.clear();
            *lock(&self.mixer) = Mixer::default();
            return;
        }
        for id in lock(&self.mixer).take_ended() {
            if let VoiceId::Shot(number) = id {
                self.shots.remove(&number);
            }
        }
        state.sounds.iter().for_each(|command| self.obey(state, command));

        // Clips load before the mixer is locked: the device's thread must never wait for a file to decode.
        let listener = crate::render::main_camera(state).map_or(Pose::IDENTITY, |camera| state.world.pose(camera));
        let mut voices = loops(state, &listener);
        for (number, shot) in &mut self.shots {
            if let Some(source) = shot.source.filter(|source| state.world.contains(*source)) {
                shot.options.position = Some(state.world.pose(source).position);
            }
            voices.push(voice(VoiceId::Shot(*number), shot.clip.clone(), &shot.options, state, &listener));
        }
        let left_out = Mixer::thin_out(&mut voices);
        self.shots.retain(|number, _| !left_out.contains(&VoiceId::Shot(*number)));
        voices.iter().filter_map(|voice| voice.clip.warning()).for_each(|warning| state.assets.report(warning));
        let opened = voices.into_iter().map(|voice| {
            let start = lock(&self.mixer).opens_at(&voice);
            let playhead = start.map(|seconds| voice.open(seconds));
            (voice, playhead)
        });
        let opened = opened.collect();
        lock(&self.mixer).play(opened);
    }

    fn obey(&mut self, state: &State, command: &Command) {
        match command {
            Command::Play { clip, options, source } => {
                if let Some(clip) = state.assets.get(clip) {
                    self.shots_fired += 1;
                    self.shots.insert(self.shots_fired, Shot { clip, options: options.clone(), source: *source });
                }
            }
            Command::Stop(None) => self.shots.clear(),
            Command::Stop(Some(clip)) => {
                if let Some(clip) = state.assets.get(clip) {
                    self.shots.retain(|_, shot| shot.clip.path != clip.path);
                }
            }
        }
    }

    /// Drops all that is in flight: play jumped to another moment.
    pub fn reset(&mut self) {
        self.shots.clear();
        lock(&self.mixer).play(Vec::new());
    }

    /// Fills `frames` with the next left and right samples, at `rate` frames a second.
    pub fn render(&mut self, rate: u32, frames: &mut [[f32; 2]]) {
        lock(&self.mixer).render(rate, frames);
    }
}

fn lock(mixer: &Mutex<Mixer>) -> MutexGuard<'_, Mixer> {
    mixer.lock().unwrap_or_else(PoisonError::into_inner)
}

fn loops(state: &State, listener: &Pose) -> Vec<Voice> {
    let mut sounds = state.world.query::<(&Entity, &Sound)>();
    let playing = sounds.iter().filter(|(_, sound)| sound.playing).filter_map(|(entity, sound)| {
        let clip = state.assets.get(sound.clip.as_ref()?)?;
        let options = sound.heard_from(state.world.pose(*entity).position);
        let start = sound.played(state.tick, state.dt);
        Some(Voice { start, ..voice(VoiceId::Loop(*entity), clip, &options, state, listener) })
    });
    playing.collect()
}

fn voice(id: VoiceId, clip: Arc<Clip>, options: &PlayOptions, state: &State, listener: &Pose) -> Voice {
    let volume = options.volume * options.group.gain(&state.controls);
    Voice {
        id,
        clip,
        gains: options.in_each_ear(listener) * volume,
        pitch: options.pitch,
        mono: options.position.is_some(),
        start: 0.0,
    }
}

/// Brings the clocks of the loops that were added or set up to date. This alone is part of the simulation.
pub(crate) fn sync(state: &mut State) {
    for entity in state.world.take_changed::<Sound>() {
        if let Some(sound) = state.world.get_mut::<Sound>(entity) {
            sound.update_clock(state.tick, state.dt);
        }
    }
}

pub(crate) fn declare(registry: &mut Registry) {
    registry.add_asset::<Clip>();
    registry.add_component::<Sound>();
}
