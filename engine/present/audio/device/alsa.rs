//! Linux's default sound device, through ALSA, which passes it on to PipeWire or PulseAudio where those run.
//!
//! The library is loaded at run time, so that building needs none of its files. cpal would link it.

use std::any::Any;
use std::ffi::{CStr, c_char, c_int, c_long, c_uint, c_ulong, c_void};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use libloading::Library;

use crate::present::audio::{Devices, Feed};

const RATE: u32 = 48_000;
const LATENCY_MICROSECONDS: c_uint = 40_000;
const FRAMES_A_WRITE: usize = 256;

// As `pcm.h` numbers them.
const PLAYBACK: c_int = 0;
const OPEN_WITHOUT_WAITING: c_int = 1;
const SIGNED_16_LITTLE_ENDIAN: c_int = 2;
const INTERLEAVED: c_int = 3;

type Handle = *mut c_void;
type ErrorHandler = extern "C" fn(*const c_char, c_int, *const c_char, c_int, *const c_char, *mut c_void);

struct Alsa {
    open: unsafe extern "C" fn(*mut Handle, *const c_char, c_int, c_int) -> c_int,
    nonblock: unsafe extern "C" fn(Handle, c_int) -> c_int,
    set_params: unsafe extern "C" fn(Handle, c_int, c_int, c_uint, c_uint, c_int, c_uint) -> c_int,
    write: unsafe extern "C" fn(Handle, *const c_void, c_ulong) -> c_long,
    recover: unsafe extern "C" fn(Handle, c_int, c_int) -> c_int,
    close: unsafe extern "C" fn(Handle) -> c_int,
    describe: unsafe extern "C" fn(c_int) -> *const c_char,
    set_error_handler: unsafe extern "C" fn(ErrorHandler) -> Option<ErrorHandler>,
    _library: Library,
}

// SAFETY: the system's ALSA has these functions with these signatures, and the library is never unloaded.
static ALSA: LazyLock<Result<Alsa, libloading::Error>> = LazyLock::new(|| unsafe {
    let library = Library::new("libasound.so.2")?;
    Ok(Alsa {
        open: *library.get(b"snd_pcm_open")?,
        nonblock: *library.get(b"snd_pcm_nonblock")?,
        set_params: *library.get(b"snd_pcm_set_params")?,
        write: *library.get(b"snd_pcm_writei")?,
        recover: *library.get(b"snd_pcm_recover")?,
        close: *library.get(b"snd_pcm_close")?,
        describe: *library.get(b"snd_strerror")?,
        set_error_handler: *library.get(b"snd_lib_error_set_local")?,
        _library: library,
    })
});

pub(crate) struct System;

impl Devices for System {
    /// The sound server follows the user's choice of device by itself.
    fn default_id(&mut self) -> Option<String> {
        Some("default".to_owned())
    }

    fn open(&mut self, feed: Feed) -> Result<Box<dyn Any>, String> {
        let alsa = ALSA.as_ref().map_err(|error| format!("there is no sound, since ALSA cannot be loaded: {error}"))?;
        let stream = Stream::open(alsa).map_err(|why| format!("no sound device can be used: {why}"))?;
        let stop = Arc::new(AtomicBool::new(false));
        let stopped = stop.clone();
        let thread = std::thread::Builder::new().name("sound".to_owned()).spawn(move || stream.play(&feed, &stopped));
        thread.map_err(|error| error.to_string())?;
        Ok(Box::new(StopOnDrop(stop)))
    }
}

/// It does not wait for the thread, which a device that has gone may hold up.
struct StopOnDrop(Arc<AtomicBool>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

struct Stream(&'static Alsa, Handle);

// SAFETY: a handle may be used by any one thread at a time.
unsafe impl Send for Stream {}

impl Stream {
    fn open(alsa: &'static Alsa) -> Result<Stream, String> {
        extern "C" fn ignore(_: *const c_char, _: c_int, _: *const c_char, _: c_int, _: *const c_char, _: *mut c_void) {
        }
        // SAFETY: the handle is used only once it is open, and `snd_strerror` gives a static string.
        unsafe {
            let check = |code: c_int| match code {
                0.. => Ok(()),
                _ => Err(CStr::from_ptr((alsa.describe)(code)).to_string_lossy().into_owned()),
            };
            // With no device, ALSA would write eight lines of its own to stderr.
            (alsa.set_error_handler)(ignore);
            let mut handle = std::ptr::null_mut();
            check((alsa.open)(&mut handle, c"default".as_ptr(), PLAYBACK, OPEN_WITHOUT_WAITING))?;
            let stream = Stream(alsa, handle);
            check((alsa.nonblock)(handle, 0))?;
            check((alsa.set_params)(handle, SIGNED_16_LITTLE_ENDIAN, INTERLEAVED, 2, RATE, 1, LATENCY_MICROSECONDS))?;
            Ok(stream)
        }
    }

    fn play(self, feed: &Feed, stopped: &AtomicBool) {
        let mut frames = [[0.0; 2]; FRAMES_A_WRITE];
        while !stopped.load(Relaxed) {
            feed.render(RATE, &mut frames);
            if !self.write(&frames.map(|frame| frame.map(|sample| ((sample * 32767.0).round() as i16).to_le()))) {
                return feed.invalidate();
            }
        }
    }

    /// Waits until the device has room. Returns false if it is gone.
    fn write(&self, mut frames: &[[i16; 2]]) -> bool {
        while !frames.is_empty() {
            // SAFETY: the handle is open, and ALSA reads as many frames as it is told of.
            match unsafe { (self.0.write)(self.1, frames.as_ptr().cast(), frames.len() as c_ulong) } {
                written @ 0.. => frames = &frames[written as usize..],
                // SAFETY: the handle is open.
                error if unsafe { (self.0.recover)(self.1, error as c_int, 1) } < 0 => return false,
                _ => {}
            }
        }
        true
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // SAFETY: the handle is open, and is not used again.
        unsafe { (self.0.close)(self.1) };
    }
}
