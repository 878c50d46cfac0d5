//! The window itself, with its GL context and its renderer.

use std::error::Error;
use std::num::NonZeroU32;
use std::rc::Rc;

use glam::{UVec2, Vec2};
use glutin::config::{ColorBufferType, Config, ConfigTemplateBuilder};
use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, PossiblyCurrentContext, Version};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{SwapInterval, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use winit::dpi::{LogicalPosition, LogicalSize, PhysicalPosition};
use winit::event_loop::ActiveEventLoop;
use winit::monitor::MonitorHandle;
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{CursorGrabMode, CursorIcon, Fullscreen, Icon, Window};

use super::motion::Places;
use crate::app::window::{Cursor, Opening, PointerRelease, WindowRequests};
use crate::present::render::{Renderer, gl};

const ICON_SIDE: u32 = 128;

/// Each field needs those after it.
pub(super) struct Surface {
    pub renderer: Renderer,
    surface: glutin::surface::Surface<WindowSurface>,
    context: PossiblyCurrentContext,
    pub window: Rc<Window>,
    pub is_captured: bool,
    applied: WindowRequests,
    /// The last that it had while it showed.
    size: UVec2,
}

impl Surface {
    pub(super) fn open(event_loop: &ActiveEventLoop, opening: &Opening) -> Result<Surface, String> {
        Surface::create(event_loop, opening).map_err(|error| format!("drawing needs OpenGL 3.3: {error}"))
    }

    fn create(event_loop: &ActiveEventLoop, opening: &Opening) -> Result<Surface, Box<dyn Error>> {
        let Opening { title, icon, display, size } = opening;
        let attributes = Window::default_attributes()
            .with_title(title.replace('\0', ""))
            .with_window_icon(Icon::from_rgba(icon.square(ICON_SIDE).into_raw(), ICON_SIDE, ICON_SIDE).ok())
            .with_fullscreen((display.fullscreen && size.is_none()).then_some(Fullscreen::Borderless(None)))
            .with_inner_size(match size {
                Some(size) => LogicalSize::new(size.x.into(), size.y.into()),
                None => fitted(display.window_size, event_loop.primary_monitor()),
            });
        #[cfg(target_os = "linux")]
        let attributes = winit::platform::x11::WindowAttributesExtX11::with_name(attributes, "tallow", "tallow");

        // Nothing uses this depth. Without any, Mesa's software renderer takes a short cut that draws panels black.
        let template = ConfigTemplateBuilder::new().with_alpha_size(0).with_depth_size(16).with_stencil_size(0);
        let (window, config) =
            DisplayBuilder::new().with_window_attributes(Some(attributes)).build(event_loop, template, plainest)?;
        let window = Rc::new(window.ok_or("no window was made")?);
        let wanted = ContextAttributesBuilder::new().with_profile(GlProfile::Core);
        let wanted = wanted.with_context_api(ContextApi::OpenGl(Some(Version::new(3, 3))));
        let (wanted, shape) =
            (wanted.build(Some(window.window_handle()?.as_raw())), window.build_surface_attributes(<_>::default())?);
        // SAFETY: the window outlives both.
        let (context, surface) = unsafe {
            (
                config.display().create_context(&config, &wanted)?,
                config.display().create_window_surface(&config, &shape)?,
            )
        };
        let context = context.make_current(&surface)?;
        gl::load(|name| config.display().get_proc_address(name));
        let applied = WindowRequests { display: display.clone(), ..WindowRequests::default() };
        let opened = Surface {
            renderer: Renderer::in_window()?,
            surface,
            context,
            window,
            is_captured: false,
            applied,
            size: UVec2::ONE,
        };
        opened.set_vsync(display.vsync);
        #[cfg(target_os = "linux")]
        take_unmanaged_focus(&opened.window);
        Ok(opened)
    }

    /// The size to draw at, and its pixels to a logical one. A minimised window has no size, and keeps its last.
    pub(super) fn fit(&mut self) -> (UVec2, f32) {
        let size = self.window.inner_size();
        if let Some((width, height)) = NonZeroU32::new(size.width).zip(NonZeroU32::new(size.height))
            && self.size != UVec2::new(size.width, size.height)
        {
            self.size = UVec2::new(size.width, size.height);
            self.surface.resize(&self.context, width, height);
        }
        (self.size, self.window.scale_factor() as f32)
    }

    pub(super) fn is_on_x11(&self) -> bool {
        self.window.window_handle().is_ok_and(|handle| matches!(handle.as_raw(), RawWindowHandle::Xlib(_)))
    }

    pub(super) fn present(&self) {
        // It fails while the window is being taken away, and there is no more to do about it.
        _ = self.surface.swap_buffers(&self.context);
    }

    pub(super) fn pointer_release(&self) -> PointerRelease {
        let window = Rc::downgrade(&self.window);
        Rc::new(move || {
            if let Some(window) = window.upgrade() {
                _ = window.set_cursor_grab(CursorGrabMode::None);
                window.set_cursor_visible(true);
            }
        })
    }

    pub(super) fn apply(&mut self, requests: &WindowRequests, is_focused: bool) {
        let (window, before) = (&self.window, std::mem::replace(&mut self.applied, requests.clone()));
        let (captures, was_hidden) = (requests.capture_mouse && is_focused, self.is_captured || before.hide_pointer);
        if captures != self.is_captured {
            let grab = |mode| window.set_cursor_grab(mode).is_ok();
            if captures && !cfg!(target_os = "linux") {
                // The pointer is locked where it is, which may be over another window.
                _ = window.set_cursor_position(PhysicalPosition::new(self.size.x / 2, self.size.y / 2));
            }
            // A grab fails while the window manager has the pointer, and is then tried again in the next frame.
            self.is_captured = captures && (grab(CursorGrabMode::Locked) || grab(CursorGrabMode::Confined));
            (!captures).then(|| grab(CursorGrabMode::None));
        }
        if was_hidden != (self.is_captured || requests.hide_pointer) {
            window.set_cursor_visible(was_hidden);
        }
        if requests.cursor != before.cursor {
            window.set_cursor(match requests.cursor {
                Cursor::Arrow => CursorIcon::Default,
                Cursor::Text => CursorIcon::Text,
                Cursor::ResizeAcross => CursorIcon::EwResize,
                Cursor::ResizeDown => CursorIcon::NsResize,
                Cursor::Move => CursorIcon::Move,
            });
        }
        if requests.caret.is_some() != before.caret.is_some() {
            window.set_ime_allowed(requests.caret.is_some());
        }
        if let Some(Vec2 { x, y }) = requests.caret.filter(|_| requests.caret != before.caret) {
            window.set_ime_cursor_area(LogicalPosition::new(x, y), LogicalSize::new(1.0, 20.0));
        }

        let (display, before) = (&requests.display, before.display);
        if display.fullscreen != before.fullscreen {
            window.set_fullscreen(display.fullscreen.then_some(Fullscreen::Borderless(None)));
        }
        if !display.fullscreen && (before.fullscreen || display.window_size != before.window_size) {
            (display.window_size != before.window_size).then(|| window.set_maximized(false));
            _ = window.request_inner_size(fitted(display.window_size, window.current_monitor()));
        }
        if display.vsync != before.vsync {
            self.set_vsync(display.vsync);
        }
    }

    /// Wayland never tears, and a swap that waited there would wait for as long as the window is hidden.
    fn is_on_wayland(&self) -> bool {
        self.window.window_handle().is_ok_and(|handle| matches!(handle.as_raw(), RawWindowHandle::Wayland(_)))
    }

    /// The least seconds between frames, where the swap does not see to that.
    pub(super) fn refresh_period(&self) -> f32 {
        let millihertz = || self.window.current_monitor()?.refresh_rate_millihertz().filter(|rate| *rate > 0);
        if self.applied.display.vsync && self.is_on_wayland() {
            1e3 / millihertz().unwrap_or(60_000) as f32
        } else {
            0.0
        }
    }

    /// How reports of where a pointer is come to pixels.
    pub(super) fn places(&self) -> Places {
        if cfg!(windows) {
            let screen = self.window.current_monitor().map(|monitor| monitor.size()).unwrap_or_default();
            return Places::Scaled(UVec2::new(screen.width, screen.height).as_vec2() / 65535.0);
        }
        let corner = self.window.inner_position().unwrap_or_default();
        Places::OfPointer(Vec2::new(corner.x as f32, corner.y as f32))
    }

    fn set_vsync(&self, is_on: bool) {
        let is_on = is_on && !self.is_on_wayland();
        let interval = if is_on { SwapInterval::Wait(NonZeroU32::MIN) } else { SwapInterval::DontWait };
        // Some drivers give no choice.
        _ = self.surface.set_swap_interval(&self.context, interval);
    }
}

/// The renderer brings its own depth and samples.
fn plainest(configs: Box<dyn Iterator<Item = Config> + '_>) -> Config {
    let bytes = Some(ColorBufferType::Rgb { r_size: 8, g_size: 8, b_size: 8 });
    let extras =
        |it: &Config| (!it.hardware_accelerated(), it.color_buffer_type() != bytes, it.num_samples(), it.alpha_size());
    configs.min_by_key(extras).expect("glutin gives an error in place of none")
}

/// No larger than the screen, and of the same shape.
fn fitted(size: [u32; 2], monitor: Option<MonitorHandle>) -> LogicalSize<f64> {
    let [width, height] = size.map(f64::from);
    let screen =
        monitor.map(|it| it.size().to_logical::<f64>(it.scale_factor())).filter(|it| it.width * it.height > 0.0);
    let share = screen.map_or(1.0, |screen| (screen.width / width).min(screen.height / height).min(1.0));
    LogicalSize::new((width * share).round(), (height * share).round())
}

/// With no window manager, as in a kiosk, nothing gives a window the focus, and winit would drop its keys.
#[cfg(target_os = "linux")]
fn take_unmanaged_focus(window: &Window) -> Option<()> {
    use x11rb::protocol::xproto::{ConnectionExt, InputFocus};

    let RawWindowHandle::Xlib(own) = window.window_handle().ok()?.as_raw() else { return None };
    let (connection, _) = x11rb::connect(None).ok()?;
    let is_unmanaged = connection.get_input_focus().ok()?.reply().ok()?.focus == u32::from(InputFocus::POINTER_ROOT);
    is_unmanaged
        .then(|| connection.set_input_focus(InputFocus::POINTER_ROOT, own.window as u32, x11rb::CURRENT_TIME))?
        .ok()?
        .check()
        .ok()
}
