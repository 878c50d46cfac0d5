//! Audio: outside the simulation, which gives commands and never reads back. [`Audio::step`] works out from the world
//! how loud each voice is in each ear, and the mixer, which knows nothing of the world, turns that into samples.

mod buses;
mod device;
mod mixer;
mod output;
mod resampler;
mod reverb;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use buses::Effects;
use device::System;
use glam::Vec2;
pub use mixer::MAX_VOICES;
use mixer::{Mixer, Voice, VoiceId};
use output::Output;
pub use output::{Devices, Feed};

use crate::core::data::Entity;
use crate::core::state::State;
use crate::core::world::Pose;
use crate::systems::camera::main_camera;
use crate::systems::input::Controls;
use crate::systems::sound::{Bus, Clip, Command, Group, Music, PlayOptions, Sound};

/// The default opens no device; what it would play comes from [`Audio::render`].
#[derive(Default)]
pub struct Audio {
    mixer: Arc<Mutex<Mixer>>,
    /// The clips that are playing once, by their number.
    one_shots: BTreeMap<u64, OneShot>,
    one_shots_played: u64,
    output: Option<Output>,
}

struct OneShot {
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

    /// Runs after each tick that is shown, and once after the first scene starts. Commands are in `state`.
    pub fn step(&mut self, state: &State) {
        state.as_player(state.viewer, || self.step_for_player(state));
    }

    fn step_for_player(&mut self, state: &State) {
        if self.output.as_mut().is_some_and(|output| !output.follow(&self.mixer, state.dt)) {
            // Sounds must not pile up for a device that comes later. Their files still load, for their errors.
            state.queue::<Command>().iter().for_each(|command| self.execute(state, command));
            loops(state, &[]);
            self.one_shots.clear();
            *lock(&self.mixer) = Mixer::default();
            return;
        }
        for id in lock(&self.mixer).take_ended() {
            if let VoiceId::OneShot(number) = id {
                self.one_shots.remove(&number);
            }
        }
        state.queue::<Command>().iter().for_each(|command| self.execute(state, command));

        // Clips load before the mixer is locked: the device's thread must never wait for a file to decode.
        let listener = |player| {
            state.as_player(player, || main_camera(state)).map_or(Pose::IDENTITY, |camera| state.world.pose(camera))
        };
        let listeners = &Vec::from_iter(state.players_at_machine().into_iter().map(listener));
        let mut voices = loops(state, listeners);
        for (number, one_shot) in &mut self.one_shots {
            if let Some(source) = one_shot.source.filter(|source| state.world.contains(*source)) {
                one_shot.options.position = Some(state.world.pose(source).position);
            }
            voices.push(voice(VoiceId::OneShot(*number), one_shot.clip.clone(), &one_shot.options, state, listeners));
        }
        let left_out = Mixer::drop_quietest(&mut voices);
        self.one_shots.retain(|number, _| !left_out.contains(&VoiceId::OneShot(*number)));
        voices.iter().filter_map(|voice| voice.clip.warning()).for_each(|warning| state.assets.report(warning));
        let opened = voices.into_iter().map(|voice| {
            let start = lock(&self.mixer).opens_at(&voice);
            let playhead = start.map(|seconds| voice.open(seconds));
            (voice, playhead)
        });
        let (opened, effects) = (opened.collect(), effects(state));
        let mut mixer = lock(&self.mixer);
        mixer.buses.effects = effects;
        mixer.play(opened);
    }

    fn execute(&mut self, state: &State, command: &Command) {
        match command {
            Command::Play { clip, options, source } => {
                if let Some(clip) = state.assets.get(clip) {
                    self.one_shots_played += 1;
                    self.one_shots
                        .insert(self.one_shots_played, OneShot { clip, options: options.clone(), source: *source });
                }
            }
            Command::Stop(None) => self.one_shots.clear(),
            Command::Stop(Some(clip)) => {
                if let Some(clip) = state.assets.get(clip) {
                    self.one_shots.retain(|_, one_shot| one_shot.clip.path != clip.path);
                }
            }
        }
    }

    /// Drops all that is in flight: play jumped to another moment.
    pub fn reset(&mut self) {
        self.one_shots.clear();
        let mut mixer = lock(&self.mixer);
        mixer.play(Vec::new());
        mixer.buses.reset();
    }

    /// Fills `frames` with the next left and right samples, at `rate` frames a second.
    pub fn render(&mut self, rate: u32, frames: &mut [[f32; 2]]) {
        lock(&self.mixer).render(rate, frames);
    }
}

fn lock(mixer: &Mutex<Mixer>) -> MutexGuard<'_, Mixer> {
    mixer.lock().unwrap_or_else(PoisonError::into_inner)
}

fn loops(state: &State, listeners: &[Pose]) -> Vec<Voice> {
    let mut sounds = state.world.query::<(&Entity, &Sound)>();
    let playing = sounds.iter().filter(|(_, sound)| sound.playing).filter_map(|(entity, sound)| {
        let clip = state.assets.get(sound.clip.as_ref()?)?;
        let options = sound.options_at(state.world.pose(*entity).position);
        let start = sound.played(state.tick, state.dt);
        Some(Voice { start, ..voice(VoiceId::Loop(*entity), clip, &options, state, listeners) })
    });
    let music = state.systems.get::<Music>().heard(state.tick, state.dt).filter_map(|(clip, options, began)| {
        let start = state.tick.saturating_sub(began) as f64 * state.dt;
        let id = VoiceId::Music(began, xxhash_rust::xxh3::xxh3_64(clip.name().as_bytes()));
        Some(Voice { start, ..voice(id, state.assets.get(clip)?, &options, state, listeners) })
    });
    playing.chain(music).collect()
}

fn effects(state: &State) -> [Effects; Group::COUNT] {
    let mut effects = [Effects::default(); Group::COUNT];
    for bus in state.world.query::<&Bus>().iter().filter(|bus| bus.enabled) {
        effects[bus.group as usize].add(bus);
    }
    effects
}

/// Zero in place of what is far too small to hear. A processor is slow with the smallest floats.
fn flushed(sample: Vec2) -> Vec2 {
    Vec2::select(sample.abs().cmpgt(Vec2::splat(1e-15)), sample, Vec2::ZERO)
}

fn voice(id: VoiceId, clip: Arc<Clip>, options: &PlayOptions, state: &State, listeners: &[Pose]) -> Voice {
    let volume = options.volume * options.group.gain(state.own::<Controls>());
    // On a split screen, a sound is heard by whoever is nearest.
    let gains = listeners.iter().map(|listener| options.stereo_gains(listener));
    Voice {
        id,
        clip,
        group: options.group,
        gains: gains.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default() * volume,
        pitch: options.pitch,
        mono: options.position.is_some(),
        start: 0.0,
    }
}
