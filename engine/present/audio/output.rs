//! Keeps the mixer playing through the system's default device, as devices come and go.

use std::any::Any;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::{Mixer, lock};

/// Seconds between looks at the system's devices.
const INTERVAL: f64 = 1.0;

/// A system's sound devices.
pub trait Devices {
    /// Identifies the current default device. `None` if there is none.
    fn default_id(&mut self) -> Option<String>;

    /// Plays `feed` through that device until what this returns is dropped, or says why it cannot.
    fn open(&mut self, feed: Feed) -> Result<Box<dyn Any>, String>;
}

/// What a device's stream takes its samples from, on any thread.
#[derive(Clone)]
pub struct Feed {
    mixer: Arc<Mutex<Mixer>>,
    is_lost: Arc<AtomicBool>,
}

impl Feed {
    /// Fills `frames` with the next left and right samples, at `rate` frames a second.
    pub fn render(&self, rate: u32, frames: &mut [[f32; 2]]) {
        lock(&self.mixer).render(rate, frames);
    }

    /// Says that the stream has stopped for good, and a new one is needed.
    pub fn invalidate(&self) {
        self.is_lost.store(true, Ordering::Relaxed);
    }
}

pub(super) struct Output {
    devices: Box<dyn Devices>,
    connection: Option<Connection>,
    /// Seconds until the next look.
    wait: f64,
    /// Whether the log was last told that there is no sound.
    is_silent: bool,
    /// For the log.
    pub note: Option<String>,
}

struct Connection {
    device: Option<String>,
    feed: Feed,
    /// It has lasted from one look to the next, so its loss is not that of a device which fails at once, every time.
    is_proven: bool,
    _stream: Box<dyn Any>,
}

impl Output {
    pub(crate) fn new(devices: Box<dyn Devices>) -> Output {
        Output { devices, connection: None, wait: 0.0, is_silent: false, note: None }
    }

    /// Opens another stream if one is needed, `seconds` after the last call. Returns whether one is playing.
    pub(crate) fn follow(&mut self, mixer: &Arc<Mutex<Mixer>>, seconds: f64) -> bool {
        self.wait -= seconds;
        let lost = self.connection.take_if(|it| it.feed.is_lost.load(Ordering::Relaxed));
        if lost.is_some_and(|it| it.is_proven) || self.wait <= 0.0 {
            self.wait = INTERVAL;
            let device = self.devices.default_id();
            match &mut self.connection {
                Some(connection) if connection.device == device => connection.is_proven = true,
                _ => self.connect(device, mixer),
            }
        }
        self.connection.is_some()
    }

    fn connect(&mut self, device: Option<String>, mixer: &Arc<Mutex<Mixer>>) {
        // The old stream goes first: two would each get half of the samples.
        self.connection = None;
        let feed = Feed { mixer: mixer.clone(), is_lost: Arc::default() };
        let opened = self.devices.open(feed.clone());
        if std::mem::replace(&mut self.is_silent, opened.is_err()) != opened.is_err() {
            self.note = Some(opened.as_ref().err().map_or("a sound device is in use now", String::as_str).to_owned());
        }
        self.connection = opened.ok().map(|_stream| Connection { device, feed, is_proven: false, _stream });
    }
}
