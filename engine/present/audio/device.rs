//! The system's sound devices, through cpal.

use std::any::Any;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{Device, ErrorKind, FromSample, SampleFormat, SizedSample, Stream, StreamConfig};

use super::{Devices, Feed};

pub(super) struct System;

impl Devices for System {
    fn default_id(&mut self) -> Option<String> {
        Some(default_device()?.id().ok()?.to_string())
    }

    fn open(&mut self, feed: Feed) -> Result<Box<dyn Any>, String> {
        let unusable = |error: cpal::Error| format!("no sound device can be used: {error}");
        let device = default_device().ok_or("there is no sound device")?;
        let config = device.default_output_config().map_err(unusable)?;
        let stream = match config.sample_format() {
            SampleFormat::I16 => build::<i16>(&device, config.into(), feed),
            SampleFormat::I32 => build::<i32>(&device, config.into(), feed),
            _ => build::<f32>(&device, config.into(), feed),
        };
        Ok(Box::new(stream.and_then(|stream| stream.play().map(|()| stream)).map_err(unusable)?))
    }
}

fn default_device() -> Option<Device> {
    #[cfg(target_os = "linux")]
    silence_alsa();
    cpal::default_host().default_output_device()
}

/// With no device, ALSA writes eight lines of its own to stderr, where one line in the log is enough.
#[cfg(target_os = "linux")]
fn silence_alsa() {
    use std::ffi::{c_char, c_int, c_void};

    type Handler = extern "C" fn(*const c_char, c_int, *const c_char, c_int, *const c_char, *mut c_void);
    unsafe extern "C" {
        fn snd_lib_error_set_local(handler: Handler) -> Option<Handler>;
    }
    extern "C" fn ignore(_: *const c_char, _: c_int, _: *const c_char, _: c_int, _: *const c_char, _: *mut c_void) {}
    // SAFETY: cpal links ALSA, this only stores the handler for this thread, and the handler reads no argument.
    unsafe { snd_lib_error_set_local(ignore) };
}

fn build<T: SizedSample + FromSample<f32>>(
    device: &Device,
    config: StreamConfig,
    feed: Feed,
) -> Result<Stream, cpal::Error> {
    let (rate, channels) = (config.sample_rate, usize::from(config.channels));
    let watched = feed.clone();
    let on_error = move |error: cpal::Error| {
        // After these three the stream plays on.
        if !matches!(error.kind(), ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied) {
            watched.invalidate();
        }
    };
    let mut mixed = Vec::new();
    let fill = move |output: &mut [T], _: &_| {
        mixed.resize(output.len() / channels, [0.0; 2]);
        feed.render(rate, &mut mixed);
        output.fill(T::EQUILIBRIUM);
        for (speakers, [left, right]) in output.chunks_exact_mut(channels).zip(mixed.iter().copied()) {
            match speakers {
                [first, second, ..] => (*first, *second) = (T::from_sample(left), T::from_sample(right)),
                only => only.fill(T::from_sample((left + right) / 2.0)),
            }
        }
    };
    device.build_output_stream(config, fill, on_error, None)
}
