//! Lines, shapes and labels that scripts draw for a developer to see. They are saved and rewound with the rest, so a past
//! tick shows what was drawn in it. Nothing reads them back, so they are not hashed.

mod shapes;

use glam::Vec3;

use crate::core::data::{Color, Data, DataError, Digest, Rule, Value};
use crate::core::state::{Registry, SavedSystem, State, SystemState};
use crate::core::world::Rotation;
use crate::record;
use crate::systems::overlay::Overlay;

/// Of all drawings together. A label counts as one for each of its bytes.
const MAX_POINTS: usize = 100_000;
const MAX_LABEL_BYTES: usize = 200;

record! {
    /// How something is drawn.
    pub(crate) struct DebugDrawOptions {
        /// Of its lines or text.
        color: Color = Color::hex(0x5dff7a),
        /// How long it stays. With 0, it shows until the next tick.
        seconds: f64 = 0.0 => 0.0..=3600.0,
        /// Of a box or a circle, in degrees of pitch, yaw and roll. With none, a circle faces along Z, as a 2D game does.
        rotation: Vec3 = Vec3::ZERO => -1e6..=1e6,
    }
}

record! {
    /// A line through some points, or a label at one.
    struct Drawing {
        points: Vec<Vec3> = Vec::new() => Rule::AtMost(MAX_POINTS),
        label: String = String::new(),
        color: Color = Color::WHITE,
        /// The last tick that shows it.
        until: u64 = 0,
    }
}

impl Drawing {
    fn weight(&self) -> usize {
        self.points.len().max(1) + self.label.len()
    }
}

#[derive(Clone, Default)]
struct Drawings {
    all: Vec<Drawing>,
    weight: usize,
}

impl Drawings {
    /// One that there is no room for is left out.
    fn add(&mut self, drawing: Drawing) {
        if self.weight + drawing.weight() <= MAX_POINTS {
            self.weight += drawing.weight();
            self.all.push(drawing);
        }
    }
}

impl SystemState for Drawings {
    const NAME: &'static str = "debug_draw";

    fn save(&self) -> Value {
        self.all.to_value()
    }

    fn restore(state: &mut State, saved: &SavedSystem) -> Result<(), DataError> {
        let drawings = state.systems.get_mut::<Drawings>();
        Vec::from_value(saved.data).map(|all| all.into_iter().for_each(|drawing| drawings.add(drawing)))
    }

    fn hash(&self, digest: Digest) -> Digest {
        digest
    }

    fn copy(&self) -> Option<Drawings> {
        Some(self.clone())
    }

    fn heap_bytes(&self, _: Option<&Drawings>) -> usize {
        self.weight * size_of::<Vec3>() + size_of_val(&*self.all)
    }
}

type Options = Option<DebugDrawOptions>;

fn add(state: &mut State, options: Options, label: &str, lines: impl IntoIterator<Item = Vec<Vec3>>) {
    let DebugDrawOptions { color, seconds, .. } = options.unwrap_or_default();
    let until = state.tick + (seconds / state.dt).round() as u64;
    let label = &label[..label.floor_char_boundary(MAX_LABEL_BYTES)];
    for points in lines.into_iter().filter(|points| points.iter().all(|point| point.is_finite())) {
        state.systems.get_mut::<Drawings>().add(Drawing { points, label: label.to_owned(), color, until });
    }
}

/// Draws a shape that is given around the origin, in a size of 1.
fn add_shape(state: &mut State, options: Options, centre: Vec3, size: Vec3, mut lines: Vec<Vec<Vec3>>) {
    let rotation = Rotation::Angles(options.as_ref().map_or(Vec3::ZERO, |options| options.rotation)).quat();
    lines.iter_mut().flatten().for_each(|point| *point = centre + rotation * (*point * size));
    add(state, options, "", lines);
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add_custom_state::<Drawings>();
    registry.add_input_step(|state, _| {
        let (tick, drawings) = (state.tick, state.systems.get_mut::<Drawings>());
        drawings.all.retain(|drawing| drawing.until >= tick);
        drawings.weight = drawings.all.iter().map(Drawing::weight).sum();
    });
    let api = registry.api();
    api.function("debug_draw.line", "Draws a line that shows through everything.", ["from", "to", "options"], {
        |state, (from, to, options): (Vec3, Vec3, Options)| {
            add(state, options, "", [vec![from, to]]);
            Ok(())
        }
    });
    api.function("debug_draw.arrow", "Draws a line with a head at `to`.", ["from", "to", "options"], {
        |state, (from, to, options): (Vec3, Vec3, Options)| {
            add(state, options, "", shapes::arrow(from, to));
            Ok(())
        }
    });
    api.function("debug_draw.path", "Draws a line through the points.", ["points", "options"], {
        |state, (points, options): (Vec<Vec3>, Options)| {
            add(state, options, "", [points]);
            Ok(())
        }
    });
    api.function(
        "debug_draw.box",
        "Draws the edges of a box. One with no depth is a rectangle.",
        ["centre", "size", "options"],
        {
            |state, (centre, size, options): (Vec3, Vec3, Options)| {
                add_shape(state, options, centre, size, shapes::cube());
                Ok(())
            }
        },
    );
    api.function("debug_draw.circle", "Draws a circle.", ["centre", "radius", "options"], {
        |state, (centre, radius, options): (Vec3, f32, Options)| {
            add_shape(state, options, centre, Vec3::splat(radius), vec![shapes::circle(Vec3::X, Vec3::Y)]);
            Ok(())
        }
    });
    api.function("debug_draw.sphere", "Draws a sphere as three circles.", ["centre", "radius", "options"], {
        |state, (centre, radius, options): (Vec3, f32, Options)| {
            add_shape(state, options, centre, Vec3::splat(radius), shapes::sphere());
            Ok(())
        }
    });
    api.function("debug_draw.label", "Writes a text over a point in the world.", ["position", "text", "options"], {
        |state, (position, text, options): (Vec3, String, Options)| {
            add(state, options, &text, [vec![position]]);
            Ok(())
        }
    });
}

/// Adds what scripts have drawn.
pub(crate) fn draw(state: &State, overlay: &mut Overlay) {
    for Drawing { points, label, color, .. } in &state.systems.get::<Drawings>().all {
        points.windows(2).for_each(|ends| overlay.line(ends[0], ends[1], *color));
        points.first().filter(|_| !label.is_empty()).inspect(|at| overlay.label(**at, label, *color));
    }
}
