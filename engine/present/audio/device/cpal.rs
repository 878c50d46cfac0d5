//! The sound devices of Windows and macOS, through cpal.

use std::any::Any;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{Device, ErrorKind, FromSample, SampleFormat, SizedSample, Stream, StreamConfig};

use crate::present::audio::{Devices, Feed};

pub(crate) struct System;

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
    cpal::default_host().default_output_device()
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
