//! What lighting needs to know of the sky's and the probes' light, which `render/reflections` draws.

use std::rc::Rc;

use glam::{Vec2, Vec4};

use crate::present::render::gl::{Program, Texture};
use crate::systems::environment::Ambient;

/// One probe in `u_probes`.
pub(crate) type ProbeRow = [Vec4; 6];

/// One frame's image-based light, as shaders take it.
#[derive(Clone, Default)]
pub(crate) struct ImageLight {
    /// `None` if nothing would show it.
    pub maps: Option<Rc<Texture>>,
    pub has_sky: bool,
    /// The smallest first. `None` if the scene has none, in view or not.
    pub probes: Option<Vec<ProbeRow>>,
}

impl ImageLight {
    /// A matte surface under ambient colours needs none, and keeps the plainer shader.
    pub(crate) fn defines(&self, glossy: bool, ambient: &Ambient) -> impl Iterator<Item = &'static str> + use<> {
        let used = self.maps.is_some() && (glossy || ambient.sky > 0.0);
        let wanted = [
            ("ENVIRONMENT", true),
            ("SKY_MAP", self.has_sky),
            ("SKY_AMBIENT", ambient.sky > 0.0),
            ("PROBES", self.probes.is_some()),
        ];
        wanted.into_iter().filter_map(move |(name, wanted)| (used && wanted).then_some(name))
    }

    pub(crate) fn bind(&self, program: &Program, ambient: &Ambient) {
        let Some(maps) = &self.maps else { return };
        program.texture("u_environment", maps);
        program.set("u_sky_light", Vec2::new(ambient.sky, ambient.brightness));
        let probes = self.probes.as_deref().unwrap_or_default();
        program.set("u_probe_count", probes.len() as i32);
        if !probes.is_empty() {
            program.set("u_probes", probes.as_flattened());
        }
    }
}
