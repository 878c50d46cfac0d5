//! A GL context with no window and no display, through EGL's surfaceless platform.

use std::sync::LazyLock;

use khronos_egl as egl;

const PLATFORM_SURFACELESS: egl::Enum = 0x31DD;

type Library = egl::DynamicInstance<egl::EGL1_5>;

/// Loaded once: miniquad keeps GL's functions in statics, which point into this library.
static LIBRARY: LazyLock<Result<Library, String>> = LazyLock::new(|| {
    // SAFETY: the system's libEGL has the functions of EGL's specification, with their signatures.
    let library = unsafe { Library::load_required() }.map_err(|error| error.to_string())?;
    let address = |name: &std::ffi::CStr| library.get_proc_address(name.to_str().ok()?);
    crate::present::render::gl::load(|name| address(name).map_or(std::ptr::null(), |function| function as *const _));
    Ok(library)
});

pub(crate) struct Headless {
    library: &'static Library,
    display: egl::Display,
    context: egl::Context,
    surface: Option<egl::Surface>,
}

impl Headless {
    /// Makes a context, current on this thread.
    pub(crate) fn new() -> Result<Self, String> {
        Self::open(false)
    }

    /// The same, with a hidden pixel in place of a window, and in the formats that a window asks for.
    pub(crate) fn like_a_window() -> Result<Self, String> {
        Self::open(true)
    }

    /// Loads GL's functions, which must not happen while another thread calls them.
    pub(crate) fn is_available() -> bool {
        LIBRARY.is_ok()
    }

    fn open(has_surface: bool) -> Result<Self, String> {
        let library = LIBRARY.as_ref().map_err(String::clone);
        library.and_then(|library| Self::create(library, has_surface).map_err(|error| error.to_string())).map_err(
            |cause| {
                format!(
                    "cannot draw without a window: {cause}\n\
                 This needs EGL and Mesa. On Debian or Ubuntu: sudo apt-get install libegl1 libgl1-mesa-dri"
                )
            },
        )
    }

    fn create(library: &'static Library, has_surface: bool) -> Result<Self, egl::Error> {
        // SAFETY: the surfaceless platform takes the default display, and the list of attributes is ended.
        let display =
            unsafe { library.get_platform_display(PLATFORM_SURFACELESS, egl::DEFAULT_DISPLAY, &[egl::ATTRIB_NONE]) }?;
        library.initialize(display)?;
        library.bind_api(egl::OPENGL_API)?;
        let wanted = [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, egl::OPENGL_BIT, egl::NONE];
        let mut configs = Vec::with_capacity(library.matching_config_count(display, &wanted)?);
        library.choose_config(display, &wanted, &mut configs)?;
        let is_of_window = |config: &&egl::Config| {
            let sizes = [(egl::RED_SIZE, 8), (egl::ALPHA_SIZE, 0), (egl::DEPTH_SIZE, 16), (egl::SAMPLES, 0)];
            sizes.iter().all(|(name, size)| library.get_config_attrib(display, **config, *name) == Ok(*size))
        };
        let config = configs.iter().filter(|_| has_surface).find(is_of_window).or(configs.first());
        let config = *config.ok_or(egl::Error::BadConfig)?;
        let version = [egl::CONTEXT_MAJOR_VERSION, 3, egl::CONTEXT_MINOR_VERSION, 3, egl::NONE];
        let context = library.create_context(display, config, None, &version)?;
        let mut headless = Self { library, display, context, surface: None };
        let pixel = [egl::WIDTH, 1, egl::HEIGHT, 1, egl::NONE];
        headless.surface = has_surface.then(|| library.create_pbuffer_surface(display, config, &pixel)).transpose()?;
        library.make_current(display, headless.surface, headless.surface, Some(context))?;
        Ok(headless)
    }

    /// Takes this thread back from any other context.
    pub(crate) fn make_current(&self) {
        self.library
            .make_current(self.display, self.surface, self.surface, Some(self.context))
            .expect("the context was current before");
    }
}

impl Drop for Headless {
    fn drop(&mut self) {
        // The display is shared by every context in the process, so it is never terminated.
        _ = self.library.make_current(self.display, None, None, None);
        _ = self.surface.map(|surface| self.library.destroy_surface(self.display, surface));
        _ = self.library.destroy_context(self.display, self.context);
    }
}
