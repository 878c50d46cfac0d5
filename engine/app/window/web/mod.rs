//! A browser's page as the window. `page.js` owns the loop: for each frame it calls in with what has happened, as
//! JSON, and gets back what the game asks of it. `bridge.js` joins the two.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::path::PathBuf;

use glam::{UVec2, Vec2};
use serde::Deserialize;

use super::devices::{Devices, Modifiers, PIXELS_A_NOTCH};
use super::{Event, Host, Opening};
use crate::core::input::{Change, Control};
use crate::present::render::Renderer;

unsafe extern "C" {
    /// Makes the canvas's GL context current, and has `frame` called from now on.
    safe fn page_open_window(frame: unsafe extern "C-unwind" fn(*const c_char) -> *const c_char);
}

type Answer = Box<dyn FnMut(Frame) -> serde_json::Value>;

thread_local! {
    static GAME: RefCell<Option<(Answer, CString)>> = const { RefCell::new(None) };
}

#[derive(Deserialize)]
struct Frame {
    seconds: f64,
    size: UVec2,
    dpi: f32,
    events: Vec<PageEvent>,
}

#[derive(Deserialize)]
enum PageEvent {
    KeyDown(String, String, Modifiers, bool),
    KeyUp(String),
    Labels(Vec<(String, char)>),
    Text(String),
    Composition(String),
    Paste(String),
    Button(usize, bool),
    Pointer(Option<Vec2>),
    Movement(Vec2),
    Scroll(Vec2),
    Touch(u32, Option<Vec2>, bool),
    Pad(u32, String, f32),
    Unplugged(u32),
    Fullscreen(bool),
    Dropped(PathBuf),
    Blur,
}

/// Hands `host` to the page, and returns at once.
pub(crate) fn open(_: Opening, host: impl Host + 'static) -> Result<(), String> {
    page_open_window(frame);
    let (mut devices, mut renderer) = (Devices::new(host), Renderer::in_window()?);
    let answer = move |Frame { seconds, size, dpi, events }| {
        events.into_iter().for_each(|event| take(&mut devices, event));
        devices.resize(size.as_vec2(), dpi);
        devices.requests = devices.host.frame(seconds, &mut renderer, size, dpi);
        let requests = &devices.requests;
        requests.quit.then(|| devices.host.closing());
        serde_json::json!({
            "quit": requests.quit,
            "captureMouse": requests.capture_mouse,
            "hidePointer": requests.hide_pointer,
            "frameCap": requests.frame_cap,
            "caret": requests.caret,
            "copy": requests.copy,
            "rumble": requests.rumble,
            "fullscreen": requests.display.fullscreen,
        })
    };
    GAME.set(Some((Box::new(answer), CString::default())));
    Ok(())
}

/// The answer stays until the next call.
///
/// # Safety
/// `json` must end in a zero.
unsafe extern "C-unwind" fn frame(json: *const c_char) -> *const c_char {
    // SAFETY: the caller's.
    let frame = serde_json::from_slice(unsafe { CStr::from_ptr(json) }.to_bytes()).expect("the page sends a frame");
    GAME.with_borrow_mut(|game| {
        let (answer, text) = game.as_mut().expect("the window is open");
        *text = CString::new(answer(frame).to_string()).expect("JSON escapes zeros");
        text.as_ptr()
    })
}

fn take(devices: &mut Devices<impl Host>, event: PageEvent) {
    match event {
        // The page hears of a paste by itself.
        PageEvent::KeyDown(code, text, held, is_repeat) => _ = devices.key_down(&code, &text, held, is_repeat),
        PageEvent::KeyUp(code) => devices.key_up(&code),
        PageEvent::Labels(labels) => devices.label(labels.iter().map(|(code, label)| (code.as_str(), *label))),
        PageEvent::Text(text) => devices.type_in(&text),
        PageEvent::Composition(text) => devices.send(Change::Composition(text)),
        PageEvent::Paste(text) => devices.send(Change::Paste(text)),
        PageEvent::Button(button, is_down) => devices.button(button, is_down),
        PageEvent::Pointer(at) => devices.point(at),
        PageEvent::Movement(by) => devices.send(Change::Movement(by)),
        PageEvent::Scroll(by) => devices.send(Change::Wheel(Vec2::new(by.x, 0.0 - by.y) / PIXELS_A_NOTCH)),
        PageEvent::Touch(id, at, is_new) => devices.touch(id, at, is_new),
        PageEvent::Pad(pad, name, level) => Control::named(&name)
            .into_iter()
            .for_each(|it| devices.host.event(Event::Pad(pad, Change::level(it, level)))),
        PageEvent::Unplugged(pad) => devices.host.event(Event::Unplugged(pad)),
        PageEvent::Fullscreen(is_on) => devices.host.event(Event::Fullscreen(is_on)),
        PageEvent::Dropped(path) => devices.host.event(Event::Dropped(path)),
        PageEvent::Blur => devices.lose_focus(),
    }
}
