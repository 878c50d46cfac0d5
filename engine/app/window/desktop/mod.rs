//! A desktop's window, through winit: its events, and the pace of its frames.

#[cfg(any(feature = "gamepad", not(target_os = "linux")))]
mod gamepad;
mod layout;
mod motion;
mod surface;

use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

use glam::Vec2;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalPosition;
use winit::event::{DeviceEvent, DeviceId, Ime, KeyEvent, MouseButton, MouseScrollDelta, TouchPhase, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::PhysicalKey;
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;
use winit::window::WindowId;

use super::devices::{Devices, Modifiers, PIXELS_A_NOTCH};
use super::{Host, Opening};
use crate::core::input::Change;
use motion::Motion;
use surface::Surface;

/// Opens a window and runs `host` in it until it closes. Once in a process, on its main thread.
pub(crate) fn open(opening: Opening, host: impl Host + 'static) -> Result<(), String> {
    let event_loop = connect().map_err(|why| format!("cannot open a window: {why}"))?;
    let mut program = Program {
        devices: Devices::new(host),
        opening,
        surface: None,
        failure: None,
        #[cfg(any(feature = "gamepad", not(target_os = "linux")))]
        gamepads: gamepad::Gamepads::open(),
        clipboard: None,
        modifiers: Modifiers::default(),
        motion: Motion::default(),
        is_focused: true,
        last_frame: Instant::now(),
        next_frame: Instant::now(),
    };
    event_loop.run_app(&mut program).map_err(|error| format!("the window was lost: {error}"))?;
    program.failure.map_or(Ok(()), |why| Err(format!("cannot open a window: {why}")))
}

/// winit panics where one of X11's libraries is missing, and the message names it.
fn connect() -> Result<EventLoop<()>, String> {
    let mut builder = EventLoop::builder();
    // That menu's Quit would not ask about unsaved edits.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| builder.build()));
    panic::set_hook(usual_hook);
    // Its errors start with their place in its own source.
    let cause = |text: String| text.split_once(": ").map_or(text.clone(), |(_, cause)| cause.to_owned());
    outcome
        .map_err(|panic| panic.downcast_ref::<String>().cloned().unwrap_or_default())?
        .map_err(|it| format!("there is no display ({})", cause(it.to_string())))
}

struct Program<H> {
    /// Before the surface, since the host may hold objects of its GL context.
    devices: Devices<H>,
    opening: Opening,
    surface: Option<Surface>,
    failure: Option<String>,
    #[cfg(any(feature = "gamepad", not(target_os = "linux")))]
    gamepads: gamepad::Gamepads,
    /// Kept, since on X11 what was copied lasts only as long as this.
    clipboard: Option<arboard::Clipboard>,
    modifiers: Modifiers,
    motion: Motion,
    is_focused: bool,
    last_frame: Instant,
    /// When the frame cap allows the next frame.
    next_frame: Instant,
}

impl<H: Host> Program<H> {
    fn clipboard(&mut self) -> Option<&mut arboard::Clipboard> {
        self.clipboard = self.clipboard.take().or_else(|| arboard::Clipboard::new().ok());
        self.clipboard.as_mut()
    }

    fn key(&mut self, event: &KeyEvent) {
        // winit's names for them are the W3C's.
        let code = if let PhysicalKey::Code(code) = event.physical_key { format!("{code:?}") } else { String::new() };
        if !event.state.is_pressed() {
            return self.devices.key_up(&code);
        }
        let printed = event.key_without_modifiers().to_text().and_then(|text| text.parse().ok());
        self.devices.label(printed.map(|printed| (code.as_str(), printed)));
        if self.devices.key_down(&code, event.text.as_deref().unwrap_or_default(), self.modifiers, event.repeat)
            && let Some(text) = self.clipboard().and_then(|clipboard| clipboard.get_text().ok())
        {
            self.devices.send(Change::Paste(text));
        }
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop) {
        #[cfg(any(feature = "gamepad", not(target_os = "linux")))]
        {
            let is_heard = |event: &super::Event| self.is_focused || matches!(event, super::Event::Unplugged(_));
            self.gamepads.poll().into_iter().filter(is_heard).for_each(|event| self.devices.host.event(event));
            self.gamepads.shake(if self.is_focused { &self.devices.requests.rumble } else { &[] });
        }
        let Some(surface) = &mut self.surface else { return };
        let (size, dpi) = surface.fit();
        self.devices.resize(size.as_vec2(), dpi);
        let before = std::mem::replace(&mut self.last_frame, Instant::now());
        let requests =
            self.devices.host.frame((self.last_frame - before).as_secs_f64(), &mut surface.renderer, size, dpi);
        surface.present();
        surface.apply(&requests, self.is_focused);
        // Deadlines follow one another, so oversleeping does not add up.
        let period = if requests.frame_cap >= 1.0 { requests.frame_cap.recip() } else { 0.0 };
        let period = period.max(surface.refresh_period());
        self.next_frame = (self.next_frame + Duration::from_secs_f32(period)).max(Instant::now());
        if let Some(text) = &requests.copy {
            _ = self.clipboard().map(|clipboard| clipboard.set_text(text));
        }
        requests.quit.then(|| event_loop.exit());
        self.devices.requests = requests;
    }
}

impl<H: Host> ApplicationHandler for Program<H> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match self.surface.take().map_or_else(|| Surface::open(event_loop, &self.opening), Ok) {
            Ok(surface) => self.devices.host.opened(self.surface.insert(surface).pointer_release()),
            Err(why) => {
                self.failure = Some(why);
                event_loop.exit();
            }
        }
        self.devices.label(layout::read());
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(surface) = &self.surface else { return };
        let pixels = |at: PhysicalPosition<f64>| Vec2::new(at.x as f32, at.y as f32);
        let logical = |at| pixels(at) / surface.window.scale_factor() as f32;
        match event {
            WindowEvent::CloseRequested if self.devices.host.may_close() => event_loop.exit(),
            WindowEvent::Focused(is_focused) => {
                self.is_focused = is_focused;
                if is_focused { self.devices.label(layout::read()) } else { self.devices.lose_focus() }
            }
            WindowEvent::ModifiersChanged(held) => {
                let held = held.state();
                self.modifiers = Modifiers {
                    shift: held.shift_key(),
                    ctrl: held.control_key(),
                    alt: held.alt_key(),
                    logo: held.super_key(),
                };
            }
            WindowEvent::KeyboardInput { event, .. }
                if cfg!(target_os = "macos") && self.modifiers.logo && event.logical_key == "q" =>
            {
                (event.state.is_pressed() && self.devices.host.may_close()).then(|| event_loop.exit());
            }
            // The keys that are down as the focus comes, such as Alt and Tab, were not meant for the game.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => self.key(&event),
            WindowEvent::Ime(Ime::Preedit(text, _)) => self.devices.send(Change::Composition(text)),
            WindowEvent::Ime(Ime::Commit(text)) => self.devices.type_in(&text),
            WindowEvent::MouseInput { state, button, .. } => {
                let buttons = [MouseButton::Left, MouseButton::Middle, MouseButton::Right];
                let button = buttons.iter().position(|known| *known == button);
                button.into_iter().for_each(|button| self.devices.button(button, state.is_pressed()));
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.motion.point(pixels(position));
                self.devices.point((!surface.is_captured).then(|| logical(position)));
            }
            WindowEvent::CursorLeft { .. } => self.devices.point(None),
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(x, y) => Vec2::new(x, y),
                    MouseScrollDelta::PixelDelta(by) => logical(by) / PIXELS_A_NOTCH,
                };
                // winit's x is how far the contents move to the right.
                self.devices.send(Change::Wheel(Vec2::new(0.0 - notches.x, notches.y)));
            }
            WindowEvent::Touch(touch) => {
                let at =
                    matches!(touch.phase, TouchPhase::Started | TouchPhase::Moved).then(|| logical(touch.location));
                self.devices.touch(touch.id as u32, at, touch.phase == TouchPhase::Started);
            }
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (x, y) } = event
            && let Some(surface) = self.surface.as_ref().filter(|surface| surface.is_captured)
        {
            self.motion.report(Vec2::new(x as f32, y as f32), surface.is_on_x11());
        }
    }

    /// The wait for the frame cap comes after the swap, and takes events, so a frame has the newest input.
    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if Instant::now() >= self.next_frame && !event_loop.exiting() {
            let moved = self.surface.as_ref().and_then(|surface| self.motion.take(|| surface.places()));
            moved.into_iter().for_each(|by| self.devices.send(Change::Movement(by)));
            self.frame(event_loop);
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(self.next_frame));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        if self.surface.is_some() {
            self.devices.host.closing();
        }
        self.surface = None;
    }
}
