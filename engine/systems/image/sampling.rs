//! How an image is read between and beyond its pixels.

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Filter {
    Nearest,
    Linear,
    Mipmap,
    /// Any of GL's filters, as a glTF sampler names them.
    Custom {
        magnify: Texels,
        minify: Texels,
        mipmaps: Option<Texels>,
    },
}

/// How a filter chooses between neighbouring texels, or levels.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Texels {
    Nearest,
    Linear,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Wrap {
    Clamp,
    Repeat,
    Mirror,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Sampling {
    pub filter: Filter,
    /// Across, then down.
    pub wrap: [Wrap; 2],
}

impl Sampling {
    pub(crate) const NEAREST: Self = Self { filter: Filter::Nearest, wrap: [Wrap::Clamp; 2] };
    pub(crate) const LINEAR: Self = Self { filter: Filter::Linear, wrap: [Wrap::Clamp; 2] };
    pub(crate) const TILED: Self = Self { filter: Filter::Mipmap, wrap: [Wrap::Repeat; 2] };
}
