//! miniquad's event handler: it passes events to the host, and paces the frames.

use std::time::{Duration, Instant};

use glam::Vec2;
use miniquad::{EventHandler, KeyCode, KeyMods, MouseButton, window};

use super::{Event, Host, WindowRequests, keys};
use crate::core::input::{Change, Control};
use crate::present::render::Renderer;

/// How many times a captured mouse's every move is reported. miniquad listens to all of X11's devices, so it hears
/// from the mouse, from the pointer that the mouse drives, and from the grab on that pointer.
const RAW_REPORTS: f32 = if cfg!(target_os = "linux") { 3.0 } else { 1.0 };

pub(super) struct WindowHandler<H> {
    host: H,
    /// `None` once the window is closing: it must be dropped while the GL context lives.
    renderer: Option<Renderer>,
    #[cfg(feature = "gamepad")]
    gamepads: super::gamepad::Gamepads,
    /// The keys that are down. miniquad takes the first press for a repeat if it missed the release, out of focus.
    down: Vec<Control>,
    focused: bool,
    grabbed: bool,
    pointer_shown: bool,
    /// Where the free pointer last was in this window, to tell how far it moves.
    pointer: Option<Vec2>,
    window_size: Vec2,
    last_frame: Instant,
    /// When the frame cap allows the next frame.
    next_frame: Instant,
}

impl<H: Host> WindowHandler<H> {
    /// With no renderer, the window closes at once.
    pub(crate) fn new(host: H, renderer: Option<Renderer>) -> WindowHandler<H> {
        if renderer.is_none() {
            window::order_quit();
        }
        WindowHandler {
            host,
            renderer,
            #[cfg(feature = "gamepad")]
            gamepads: super::gamepad::Gamepads::open(),
            down: Vec::new(),
            focused: true,
            grabbed: false,
            pointer_shown: true,
            pointer: None,
            window_size: Vec2::ZERO,
            last_frame: Instant::now(),
            next_frame: Instant::now(),
        }
    }

    fn send(&mut self, change: Change) {
        self.host.event(Event::Input(change));
    }

    fn apply_requests(&mut self, requests: WindowRequests) {
        let grab = requests.capture_mouse && self.focused;
        if grab != self.grabbed {
            window::set_cursor_grab(grab);
            (self.grabbed, self.pointer) = (grab, None);
        }
        let show = !grab && !requests.hide_pointer;
        if show != self.pointer_shown {
            window::show_mouse(show);
            self.pointer_shown = show;
        }
        if requests.quit {
            self.close();
        } else if requests.frame_cap >= 1.0 {
            self.limit_frame_rate(requests.frame_cap);
        }
    }

    /// Sleeps after a frame, not before the next, so that the next reads the newest input. Deadlines follow one
    /// another, so oversleeping does not add up.
    fn limit_frame_rate(&mut self, frames_a_second: f32) {
        let now = Instant::now();
        self.next_frame = (self.next_frame + Duration::from_secs_f32(frames_a_second.recip())).max(now);
        std::thread::sleep(self.next_frame - now);
    }

    /// A grab fails, and says nothing, while the window is not yet shown or the window manager has the pointer.
    fn renew_grab(&self) {
        if self.grabbed && self.focused {
            window::set_cursor_grab(true);
        }
    }

    fn close(&mut self) {
        if self.renderer.take().is_some() {
            self.host.closing();
            window::order_quit();
        }
    }
}

impl<H: Host> EventHandler for WindowHandler<H> {
    fn update(&mut self) {
        #[cfg(feature = "gamepad")]
        for change in self.gamepads.poll() {
            if self.focused {
                self.send(change);
            }
        }
    }

    fn draw(&mut self) {
        let (size, dpi) = (Vec2::from(window::screen_size()).max(Vec2::ONE), window::dpi_scale());
        if self.window_size != size / dpi {
            self.window_size = size / dpi;
            self.send(Change::WindowSize(self.window_size));
        }
        let Some(renderer) = &mut self.renderer else { return };
        let before = std::mem::replace(&mut self.last_frame, Instant::now());
        let requests = self.host.frame((self.last_frame - before).as_secs_f64(), renderer, size.as_uvec2(), dpi);
        self.apply_requests(requests);
    }

    fn key_down_event(&mut self, code: KeyCode, mods: KeyMods, _repeat: bool) {
        let Some(key) = keys::key(code) else { return };
        self.host.event(Event::Key { name: key.name(), shift: mods.shift, ctrl: mods.ctrl });
        if !key.is_reserved() && !self.down.contains(&key) {
            self.down.push(key);
            self.send(Change::Press(key));
        }
    }

    fn key_up_event(&mut self, code: KeyCode, _mods: KeyMods) {
        if let Some(key) = keys::key(code).filter(|key| self.down.contains(key)) {
            self.down.retain(|other| *other != key);
            self.send(Change::Release(key));
        }
    }

    fn char_event(&mut self, character: char, mods: KeyMods, _repeat: bool) {
        // Windows reports AltGr as Ctrl with Alt.
        let shortcut = mods.logo || mods.ctrl && !mods.alt;
        if !shortcut && !character.is_control() && character != '`' {
            self.host.event(Event::Text(character));
        }
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, _x: f32, _y: f32) {
        if let Some(button) = keys::button(button) {
            self.send(Change::Press(button));
        }
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, _x: f32, _y: f32) {
        if let Some(button) = keys::button(button) {
            self.send(Change::Release(button));
        }
    }

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        if !self.grabbed {
            let at = Vec2::new(x, y) / window::dpi_scale();
            self.send(Change::Pointer(at));
            if let Some(before) = self.pointer.replace(at) {
                self.send(Change::Movement(at - before));
            }
        }
    }

    fn mouse_leave_event(&mut self) {
        self.pointer = None;
        self.renew_grab();
    }

    fn raw_mouse_motion(&mut self, dx: f32, dy: f32) {
        if self.grabbed && self.focused {
            self.send(Change::Movement(Vec2::new(dx, dy) / RAW_REPORTS));
        }
    }

    /// Each system has its own unit for a notch, but none under 1.
    fn mouse_wheel_event(&mut self, x: f32, y: f32) {
        self.send(Change::Wheel(Vec2::new(x, y).clamp(Vec2::NEG_ONE, Vec2::ONE)));
    }

    /// This is miniquad's name for losing the focus.
    fn window_minimized_event(&mut self) {
        self.focused = false;
        self.down.clear();
        self.send(Change::FocusLost);
    }

    fn window_restored_event(&mut self) {
        self.focused = true;
        self.renew_grab();
    }

    fn quit_requested_event(&mut self) {
        if self.renderer.is_none() || self.host.may_close() { self.close() } else { window::cancel_quit() }
    }
}
