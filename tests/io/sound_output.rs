//! Resampling, and following the sound device.

use std::any::Any;
use std::cell::RefCell;
use std::f64::consts::TAU;
use std::rc::{Rc, Weak};

use tallow::game::Entry;
use tallow::internal::audio::{Audio, Devices, Feed};

use crate::common::{Play, wav};
use crate::io::audio::{RATE, amplitude, fixture, listen};
use crate::io::stage::assert_near;

/// The amplitude of one frequency, and the decibels by which all else lies below a tone of 0.5.
fn separate(frames: &[[f32; 2]], hertz: f64) -> (f64, f64) {
    let turn = |at: usize| glam::DVec2::from_angle(TAU * hertz * at as f64 / f64::from(RATE));
    let samples = || frames.iter().enumerate().map(|(at, frame)| (turn(at), f64::from(frame[0])));
    let tone = samples().map(|(turn, sample)| turn * sample).sum::<glam::DVec2>() * 2.0 / frames.len() as f64;
    let rest = samples().map(|(turn, sample)| (sample - tone.dot(turn)).powi(2)).sum::<f64>() / frames.len() as f64;
    (tone.length(), -10.0 * (rest / 0.125).log10())
}

#[test]
fn resampling_adds_no_tones_at_any_pitch() {
    for (rate, hertz, pitch, level) in [
        (44_100, 15_000.0, 1.0, 0.5),
        (8000, 3000.0, 1.0, 0.5),
        (48_000, 10_000.0, 0.25, 0.5),
        (44_100, 10_000.0, 1.5, 0.5),
        (48_000, 1000.0, 16.0, 0.5),
        // These would lie above half the output's rate, and must not fold back.
        (96_000, 30_000.0, 1.0, 0.0),
        (48_000, 13_000.0, 2.0, 0.0),
        (44_100, 2000.0, 16.0, 0.0),
    ] {
        let pack = fixture("[entities.hum]\nsound = { clip = 'high.wav' }");
        let sample = |at: u32| 0.5 * (TAU * hertz * f64::from(at) / f64::from(rate)).sin() as f32;
        pack.write("high.wav", wav::float(rate, (0..rate / 10).map(sample)));
        let mut play = pack.play();
        listen(&mut play, 0.01);
        play.eval(&format!("world.find('hum').sound.pitch = {pitch}"));
        listen(&mut play, 0.02);
        let (heard, below) = separate(&listen(&mut play, 0.05), if level > 0.0 { hertz * pitch } else { 100.0 });
        println!("{hertz} Hz at {rate}, pitch {pitch}: {heard:.4}, and all else {below:.0} dB below");
        assert!((heard - level).abs() < 0.005 && below > 75.0);
    }
}

#[derive(Default)]
struct Machine {
    default: Option<&'static str>,
    /// Each stream that was opened, with its device, for as long as it is kept.
    streams: Vec<(&'static str, Weak<Feed>)>,
}

#[derive(Clone, Default)]
struct Fake(Rc<RefCell<Machine>>);

impl Devices for Fake {
    fn default_id(&mut self) -> Option<String> {
        self.0.borrow().default.map(str::to_owned)
    }

    fn open(&mut self, feed: Feed) -> Result<Box<dyn Any>, String> {
        let (machine, feed) = (&mut *self.0.borrow_mut(), Rc::new(feed));
        machine.streams.push((machine.default.ok_or("there is no sound device")?, Rc::downgrade(&feed)));
        Ok(Box::new(feed))
    }
}

impl Fake {
    /// The one stream that is open.
    #[track_caller]
    fn playing(&self) -> Option<(&'static str, Rc<Feed>)> {
        let mut open = Vec::from_iter(self.0.borrow().streams.iter().filter_map(|(on, it)| Some((*on, it.upgrade()?))));
        assert!(open.len() <= 1);
        open.pop()
    }

    #[track_caller]
    fn assert_hums_on(&self, device: &str) {
        let ((name, feed), mut frames) = (self.playing().unwrap(), vec![[0.0; 2]; 5760]);
        feed.render(RATE, &mut frames);
        assert_eq!(name, device);
        assert_near(amplitude(&frames[960..], 0, 200.0), 0.5, 0.01);
        assert_near(amplitude(&frames[960..], 0, 0.0), 0.0, 0.01);
    }
}

fn notes(play: &mut Play) -> Vec<String> {
    play.game
        .log
        .take()
        .into_iter()
        .filter_map(|it| if let Entry::Note(note) = it { Some(note) } else { None })
        .collect()
}

#[test]
fn sound_follows_the_device_and_the_game_goes_the_same_way() {
    let (pack, fake) = (fixture("[entities.hum]\nsound = { clip = 'tone.wav' }"), Fake::default());
    let plug = |device| fake.0.borrow_mut().default = device;
    let (mut play, mut unheard) = (pack.play(), pack.play());
    play.game.audio = Audio::through(fake.clone());
    // What is played with no device must not be heard when one comes.
    for play in [&mut play, &mut unheard] {
        play.eval("audio.play('flat')");
    }
    assert_eq!(notes(play.ticks(200)), ["there is no sound device"]);

    plug(Some("speakers"));
    assert_eq!(notes(play.ticks(61)), ["a sound device is in use now"]);
    fake.assert_hums_on("speakers");

    plug(Some("headphones"));
    play.ticks(130);
    fake.assert_hums_on("headphones");

    plug(Some("speakers"));
    fake.playing().unwrap().1.invalidate();
    assert!(notes(play.ticks(1)).is_empty());
    fake.assert_hums_on("speakers");

    // A device that fails as soon as it opens is tried once a second.
    for _ in 0..130 {
        fake.playing().inspect(|(_, feed)| feed.invalidate());
        play.ticks(1);
    }
    assert_eq!(fake.0.borrow().streams.len(), 5);

    plug(None);
    assert_eq!(notes(play.ticks(130)), ["there is no sound device"]);
    assert!(fake.playing().is_none());
    assert_eq!(unheard.ticks(play.tick()).hash(), play.hash());
}
