//! The page as a sound device. It asks for samples a little ahead of time, on the one thread.

use std::any::Any;
use std::cell::RefCell;

use crate::present::audio::{Devices, Feed};

thread_local! {
    static FEED: RefCell<Option<(Feed, Vec<[f32; 2]>)>> = const { RefCell::new(None) };
}

unsafe extern "C" {
    /// In `bridge.js`.
    safe fn page_open_sound(render: extern "C-unwind" fn(u32, usize) -> *const [f32; 2]);
}

pub(crate) struct System;

impl Devices for System {
    /// The browser follows the user's choice of device by itself.
    fn default_id(&mut self) -> Option<String> {
        Some("page".to_owned())
    }

    fn open(&mut self, feed: Feed) -> Result<Box<dyn Any>, String> {
        FEED.set(Some((feed, Vec::new())));
        page_open_sound(render);
        Ok(Box::new(()))
    }
}

/// The frames stay until the next call.
extern "C-unwind" fn render(rate: u32, count: usize) -> *const [f32; 2] {
    FEED.with_borrow_mut(|feed| {
        let (feed, frames) = feed.as_mut().expect("the page asks only once it was opened");
        frames.resize(count, [0.0; 2]);
        feed.render(rate, frames);
        frames.as_ptr()
    })
}
