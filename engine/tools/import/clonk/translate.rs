//! Clonk's keys and units, as the engine's.

use std::fmt::Display;

use glam::UVec2;

use super::ini::Section;
use crate::core::data::Diagnostic;

pub(crate) const HEADER: &str = "\
# Imported from a Clonk Particle.txt. 26 of its pixels are a metre, which makes its gravity the Earth's, and
# one of its ticks is 0.028 s. Clonk's scripts give each particle's size, colour and velocity: see `particles.create`.
";

/// Seconds.
const TICK: f64 = 0.028;
const PIXELS_PER_METRE: f64 = 26.0;
/// The most ticks that any of the times may be.
const LONGEST: i32 = 1_000_000;

#[rustfmt::skip]
const STANDARD_ONLY: [&str; 15] = [
    "CollisionFn", "YOff", "Delay", "Repeats", "Reverse", "FadeOutLen", "FadeOutDelay", "RByV", "GravityAcc",
    "WindDrift", "VertexCount", "VertexY", "Additive", "AlphaFade", "Attach",
];

struct Translation<'a, 'b> {
    section: &'a mut Section<'b>,
    toml: String,
}

/// Every key but `image`.
pub(crate) fn to_toml(section: &mut Section, image: UVec2) -> Result<String, Diagnostic> {
    let mut out = Translation { section, toml: String::new() };
    let smoke = out.is_smoke()?;
    let response = match out.section.text("CollisionFn") {
        "" => "block",
        _ => ["reverse", "bounce_y", "stop", "die"]
            [out.section.word("CollisionFn", &["Bounce", "BounceY", "Stop", "Die"])?],
    };
    let face = out.face(image)?;
    let limit = out.section.number("MaxCount", 256, 0..=2_000_000)?;
    out.key("max_count", limit, &["MaxCount"], "the limit at effects level 130");
    out.key("standalone", true, &[], "takes no keys from a stock type of this name");
    out.key("planar", true, &[], "Clonk is flat");
    out.key(
        "size",
        decimal(f64::from(face[2]) / PIXELS_PER_METRE),
        &[],
        "metres wide unless a script says: the cell's own width",
    );
    let parallax = out.section.numbers("Parallaxity", [100, 100], -100_000..=100_000)?;
    if parallax != [100, 100] {
        let [x, y] = parallax.map(|percent| decimal(f64::from(percent) / 100.0));
        out.key("parallax", format!("[{x}, {y}]"), &["Parallaxity"], "0 pins them to the screen");
    }
    if smoke {
        out.smoke(face, image)?;
    } else {
        out.idle(&["MinLifetime", "MaxLifetime"], "only smoke has a lifetime");
        out.motion()?;
        out.collision(response)?;
        out.look(face)?;
        out.frames(face, image)?;
    }
    Ok(out.toml)
}

/// With the digits that the engine keeps.
fn decimal(number: f64) -> f32 {
    number as f32
}

fn seconds(ticks: i32) -> f32 {
    decimal(f64::from(ticks) * TICK)
}

impl Translation<'_, '_> {
    /// Writes a key, with a comment on what it means and on the `sources` that it was worked out from.
    fn key(&mut self, key: &str, value: impl Display, sources: &[&str], meaning: &str) {
        let sources = self.section.quote(sources);
        let joint = if sources.is_empty() { "" } else { ": " };
        self.toml += &format!("{:<28} # {sources}{joint}{meaning}\n", format!("{key} = {value}"));
    }

    /// Notes those of `keys` that the file has, which do nothing in Clonk either.
    fn idle(&mut self, keys: &[&str], why: &str) {
        let set: Vec<&str> = keys.iter().copied().filter(|key| !matches!(self.section.text(key), "" | "0")).collect();
        if !set.is_empty() {
            self.toml += &format!("# No effect, as in Clonk: {} ({why})\n", self.section.quote(&set));
        }
    }

    fn is_smoke(&mut self) -> Result<bool, Diagnostic> {
        let init = self.section.word("InitFn", &["StdInit", "SmokeInit"])?;
        let exec = self.section.word("ExecFn", &["StdExec", "SmokeExec"])?;
        let draw = self.section.word("DrawFn", &["Std", "Smoke"])?;
        for (key, _) in [("InitFn", init), ("DrawFn", draw)].into_iter().filter(|(_, function)| *function != exec) {
            self.section.warn(key, "not carried over: a type is all standard or all smoke, and ExecFn decides");
        }
        Ok(exec == 1)
    }

    /// The first cell's x, y, width and height.
    fn face(&mut self, image: UVec2) -> Result<[u32; 4], Diagnostic> {
        let [x, y, width, height, ..] = self.section.numbers("Face", [0; 6], -65_536..=65_536)?;
        let (image_width, image_height) = (image.x as i32, image.y as i32);
        if width == 0 {
            return Ok([0, 0, image.x, image.y]);
        }
        if x.min(y) < 0 || width.min(height) <= 0 || x + width > image_width || y >= image_height {
            let allowed = format!("a cell with a width and a height inside the {image_width} by {image_height} image");
            return Err(self.section.error("Face", format!("expected {allowed}, got {x},{y},{width},{height}")));
        }
        if y + height > image_height {
            self.section.warn("Face", format!("the cell is cut off at the image's height of {image_height}"));
        }
        Ok([x, y, width, height.min(image_height - y)].map(|number| number as u32))
    }

    fn begin_frames(&mut self, face: [u32; 4]) {
        self.toml += "\n[frames]\n";
        self.key("cell", format!("{face:?}"), &["Face"], "the first cell; Clonk ignores the offset too");
    }

    fn smoke(&mut self, face @ [x, y, width, height]: [u32; 4], image: UVec2) -> Result<(), Diagnostic> {
        let least = self.section.number("MinLifetime", 0, 0..=LONGEST)?;
        let most = self.section.number("MaxLifetime", least, least..=LONGEST)?;
        self.key("behaviour", "\"smoke\"", &["ExecFn"], "fades in, rises, wanders, swells and pales");
        self.key(
            "lifetime",
            format!("[{}, {}]", seconds(least), seconds(most)),
            &["MinLifetime", "MaxLifetime"],
            "seconds",
        );
        self.key("aspect", 1, &[], "smoke is drawn square");
        self.idle(&STANDARD_ONLY, "smoke has its own rules");
        self.begin_frames(face);
        let room = (image - UVec2::new(x, y)) / UVec2::new(width, height);
        if room.x != 4 || room.y < 4 {
            self.section
                .warn("Face", format!("smoke picks from 4 by 4 cells, but the image has {} by {}", room.x, room.y));
        }
        self.key("count", room.element_product().min(16), &[], "each puff picks one, and seldom the last");
        Ok(())
    }

    fn motion(&mut self) -> Result<(), Diagnostic> {
        let gravity = self.section.number("GravityAcc", 0, -1_000_000..=1_000_000)?;
        if gravity != 0 {
            self.key(
                "gravity",
                decimal(f64::from(gravity) / 100.0),
                &["GravityAcc"],
                "the share of the scene's gravity",
            );
        }
        let share = (f64::from(self.section.number("WindDrift", 0, i32::MIN..=i32::MAX)?) - 20.0) / 800.0;
        if share > 1.0 {
            self.section
                .warn("WindDrift", "not carried over: above 820 Clonk overshoots the wind; this only matches it");
        }
        if share > 0.0 {
            let rate = if share < 1.0 { -(1.0 - share).ln() / TICK } else { 1000.0 };
            self.key("wind_drag", decimal(rate), &["WindDrift"], "how quickly they take on the scene's wind");
        } else {
            self.idle(&["WindDrift"], "it starts above 20");
        }
        if self.section.flag("Attach")? {
            self.key("attach", true, &["Attach"], "they move with their owner");
        }
        let top = self.section.number("YOff", 0, i32::MIN..=i32::MAX)?;
        if top != 0 {
            let height = decimal(-f64::from(top) / PIXELS_PER_METRE);
            self.key("ceiling", height, &["YOff"], "nothing is drawn above this height; the landscape's top is 0");
        }
        Ok(())
    }

    fn collision(&mut self, response: &str) -> Result<(), Diagnostic> {
        if !self.section.flag("VertexCount")? {
            self.idle(&["CollisionFn", "VertexY"], "without VertexCount nothing collides");
            return Ok(());
        }
        self.key("collision", format!("\"{response}\""), &["VertexCount", "CollisionFn"], "on meeting a body");
        let probe = self.section.number("VertexY", 0, -100_000..=100_000)?;
        if probe != 0 {
            self.key(
                "probe",
                decimal(f64::from(probe) / 100.0),
                &["VertexY"],
                "they touch so many half widths below the centre",
            );
        }
        Ok(())
    }

    fn look(&mut self, [.., width, height]: [u32; 4]) -> Result<(), Diagnostic> {
        let turn = ["upright", "velocity", "pointing", "tumble"][self.section.number("RByV", 0, 0..=3)? as usize];
        if turn != "upright" {
            self.key("rotation", format!("\"{turn}\""), &["RByV"], "which way their top points");
        }
        if width != height {
            self.key("aspect", width as f32 / height as f32, &[], "height over width: Clonk inverts the cell's shape");
        }
        if self.section.flag("Additive")? {
            self.key("additive", true, &["Additive"], "they add light");
        }
        match self.section.number("AlphaFade", 0, i32::MIN..=i32::MAX)? {
            0 => {}
            ..0 => self.section.warn("AlphaFade", "not carried over: Clonk's manual allows none below 0"),
            fade => self.key(
                "fade",
                decimal(f64::from(fade.min(255)) / 255.0 / TICK),
                &["AlphaFade"],
                "opacity lost each second",
            ),
        }
        Ok(())
    }

    fn frames(&mut self, face @ [x, _, width, _]: [u32; 4], image: UVec2) -> Result<(), Diagnostic> {
        self.begin_frames(face);
        let count = (image.x - x) / width;
        if count < image.x / width {
            self.section.warn(
                "Face",
                format!("not carried over: Clonk counts {} frames, of which {count} lie in the image", image.x / width),
            );
        }
        self.key("count", count, &[], "the cells in that row");
        let ending = self.section.number("FadeOutLen", 0, 0..=65_536)?;
        if ending > 0 {
            self.key("fade_out", ending, &["FadeOutLen"], "the last cells, kept for the ending");
        }
        let delay = self.section.number("Delay", 0, 0..=LONGEST)?;
        if delay == 0 {
            self.idle(&["Repeats", "Reverse", "FadeOutDelay"], "with no Delay, each particle picks one frame for good");
            return Ok(());
        }
        self.key("time", seconds(delay), &["Delay"], "seconds a frame");
        let repeats = self.section.number("Repeats", 0, 0..=1_000_000)?;
        self.key("repeats", repeats, &["Repeats"], "passes through the frames; each direction is one");
        if self.section.flag("Reverse")? {
            self.key("reverse", true, &["Reverse"], "every second pass runs backwards");
        }
        if ending > 0 {
            let delay = self.section.number("FadeOutDelay", 0, 0..=LONGEST)?.max(1);
            self.key("fade_out_time", seconds(delay), &["FadeOutDelay"], "seconds a frame of the ending");
        }
        Ok(())
    }
}
