//! A GL context that shows nothing, through glutin: on macOS with no surface, and on Windows in a hidden window.

use glutin::config::ConfigTemplateBuilder;
use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, PossiblyCurrentContext, Version};
use glutin::display::{Display, DisplayApiPreference};
use glutin::error::{Error, ErrorKind};
use glutin::prelude::*;
use winit::raw_window_handle::{RawDisplayHandle, RawWindowHandle};

pub(crate) struct Headless {
    context: PossiblyCurrentContext,
    #[cfg(windows)]
    surface: glutin::surface::Surface<glutin::surface::WindowSurface>,
}

impl Headless {
    /// Makes a context, current on this thread.
    pub(crate) fn new() -> Result<Self, String> {
        // SAFETY: the window, where there is one, lasts as long as the thread.
        unsafe { Self::create() }
            .map_err(|error| format!("cannot draw without a window, which needs OpenGL 3.3: {error}"))
    }

    unsafe fn create() -> Result<Self, Error> {
        let (handle, api, window) = native()?;
        let template =
            window.into_iter().fold(ConfigTemplateBuilder::new(), |it, own| it.compatible_with_native_window(own));
        let attributes = ContextAttributesBuilder::new().with_profile(GlProfile::Core);
        let attributes = attributes.with_context_api(ContextApi::OpenGl(Some(Version::new(3, 3)))).build(window);
        // SAFETY: the caller's.
        unsafe {
            let display = Display::new(handle, api)?;
            let config = display.find_configs(template.build())?.next().ok_or(ErrorKind::BadConfig)?;
            #[cfg(windows)]
            let surface = {
                let (one, window) = (std::num::NonZeroU32::MIN, window.ok_or(ErrorKind::BadNativeWindow)?);
                let attributes = glutin::surface::SurfaceAttributesBuilder::<glutin::surface::WindowSurface>::new();
                display.create_window_surface(&config, &attributes.build(window, one, one))?
            };
            let context = display.create_context(&config, &attributes)?.treat_as_possibly_current();
            let headless = Headless {
                context,
                #[cfg(windows)]
                surface,
            };
            headless.try_make_current()?;
            crate::present::render::gl::load(|name| display.get_proc_address(name));
            Ok(headless)
        }
    }

    /// Takes this thread back from any other context.
    pub(crate) fn make_current(&self) {
        self.try_make_current().expect("the context was current before");
    }

    fn try_make_current(&self) -> Result<(), Error> {
        #[cfg(windows)]
        return self.context.make_current(&self.surface);
        #[cfg(target_os = "macos")]
        return match &self.context {
            PossiblyCurrentContext::Cgl(context) => context.make_current_surfaceless(),
        };
    }
}

#[cfg(windows)]
fn native() -> Result<(RawDisplayHandle, DisplayApiPreference, Option<RawWindowHandle>), Error> {
    use std::num::NonZeroIsize;
    use std::ptr::{null, null_mut};

    use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
    use windows_sys::Win32::UI::WindowsAndMessaging::{CreateWindowExW, WS_POPUP};
    use winit::raw_window_handle::{Win32WindowHandle, WindowsDisplayHandle};

    // SAFETY: the class is one of the system's, and the other pointers may be null.
    let (module, window) = unsafe {
        let (module, class) = (GetModuleHandleW(null()), windows_sys::w!("STATIC"));
        (module, CreateWindowExW(0, class, null(), WS_POPUP, 0, 0, 1, 1, null_mut(), null_mut(), module, null()))
    };
    let mut window = Win32WindowHandle::new(NonZeroIsize::new(window as isize).ok_or(ErrorKind::BadNativeWindow)?);
    window.hinstance = NonZeroIsize::new(module as isize);
    Ok((WindowsDisplayHandle::new().into(), DisplayApiPreference::Wgl(Some(window.into())), Some(window.into())))
}

#[cfg(target_os = "macos")]
fn native() -> Result<(RawDisplayHandle, DisplayApiPreference, Option<RawWindowHandle>), Error> {
    Ok((winit::raw_window_handle::AppKitDisplayHandle::new().into(), DisplayApiPreference::Cgl, None))
}
