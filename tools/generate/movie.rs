//! Films the README's moving picture: `cargo run --example movie`. It plays a copy of the showcase, edits that copy's
//! files while the game watches them, and has the engine draw each frame. ImageMagick packs the frames.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use glam::{UVec2, Vec2};
use image::{GenericImage, RgbaImage};
use tallow::data::Color;
use tallow::game::{Game, Layout, Options};
use tallow::input::Input;
use tallow::internal::overlay::Overlay;
use tallow::internal::render::Frame;
use tallow::render::Renderer;

type Done<T = ()> = Result<T, Box<dyn Error>>;

const VIEW: UVec2 = UVec2::new(768, 368);
const PANEL: UVec2 = UVec2::new(VIEW.x, 100);
/// Ten frames a second. In a GIF, each pixel that changes costs.
const TICKS_A_FRAME: usize = 6;
const TEXT_SIZE: f32 = 16.0;

const BACK: Color = Color::hex(0x11131a);
const RAISED: Color = Color::hex(0x232838);
const DIM: Color = Color::hex(0x7d8494);
const PLAIN: Color = Color::hex(0xe8e6e1);
const TYPED: Color = Color::hex(0xffc46b);
const GOOD: Color = Color::hex(0x7ee0a0);
const BAD: Color = Color::hex(0xff6b5e);

fn main() -> Done {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut set = Set::new(repository.join("target/movie"))?;
    set.skip_to_play()?;

    set.open("scenes/main.toml", "horizon = \"#")?;
    set.throw()?;
    set.film(8)?;
    set.erase(6)?;
    set.write("e0508c", 2)?;
    set.save()?;
    set.film(12)?;

    set.open("scripts/lamplighter.lua", "{ spark = spark } })")?;
    set.film(3)?;
    set.write("\n    particles.create(\"firwork\", { position = { 21, 13, -27 }, count = 600 })", 8)?;
    set.save()?;
    set.throw()?;
    set.film(22)?;
    set.expect_errors(1)?;

    set.open("scripts/lamplighter.lua", "create(\"fir")?;
    set.film(2)?;
    set.write("e", 1)?;
    set.film(2)?;
    set.save()?;
    for _ in 0..2 {
        set.throw()?;
        set.film(14)?;
    }
    set.expect_errors(0)?;
    set.pack(&repository.join("docs/editing.gif"))
}

/// The game, and a text editor with one of its files open.
struct Set {
    folder: PathBuf,
    game: Game,
    renderer: Renderer,
    /// An empty game, to draw the editor's panel over.
    blank: (Game, Renderer),
    frames: usize,
    file: &'static str,
    text: String,
    cursor: usize,
    /// How many bytes before the cursor are newly typed.
    typed: usize,
    status: (&'static str, Color),
}

impl Set {
    fn new(folder: PathBuf) -> Done<Set> {
        _ = fs::remove_dir_all(&folder);
        let showcase = Path::new(env!("CARGO_MANIFEST_DIR")).join("content/showcase");
        fs::create_dir_all(&folder)?;
        if !Command::new("cp").arg("-r").arg(showcase).arg(folder.join("game")).status()?.success() {
            return Err("the showcase cannot be copied".into());
        }
        fs::create_dir_all(folder.join("blank/scenes"))?;
        fs::write(folder.join("blank/pack.toml"), "name = 'blank'")?;
        fs::write(folder.join("blank/scenes/main.toml"), "background = {}")?;
        let [options, blank] = ["game", "blank"].map(|name| {
            let layout = Layout::of(folder.join(name));
            Options { layout, saves: Some(folder.join("saves")), watch: true, echo: true, ..Options::default() }
        });
        Ok(Set {
            folder,
            game: Game::open(options)?,
            renderer: Renderer::headless()?,
            blank: (Game::open(blank)?, Renderer::headless()?),
            frames: 0,
            file: "",
            text: String::new(),
            cursor: 0,
            typed: 0,
            status: ("", DIM),
        })
    }

    fn ticks(&mut self, count: usize) {
        (0..count).for_each(|_| self.game.tick(Input::default()));
    }

    fn tap(&mut self, name: &str) -> Done {
        self.game.tick(Input::set(name, 1.0)?);
        self.game.tick(Input::set(name, 0.0)?);
        Ok(())
    }

    /// Past the title and the opening, to where the hero has the harbour in view and no hint is in the way.
    fn skip_to_play(&mut self) -> Done {
        for name in ["enter", "skip"] {
            self.ticks(30);
            self.tap(name)?;
        }
        self.game.evaluate(
            "for _, lesson in world.query('lesson') do lesson:despawn() end \
             local hero = world.find('hero') \
             hero:teleport(vector.create(3, 0, 5), vector.create(0, -14, 0)) \
             hero:find('head').pitch = 5",
        )?;
        self.ticks(400);
        Ok(())
    }

    fn throw(&mut self) -> Done {
        self.tap("fire")
    }

    /// Puts the cursor just after some text of a file.
    fn open(&mut self, file: &'static str, after: &str) -> Done {
        self.text = fs::read_to_string(self.folder.join("game").join(file))?;
        self.cursor = self.text.find(after).ok_or(format!("{file} no longer has {after}"))? + after.len();
        (self.file, self.typed, self.status) = (file, 0, ("", DIM));
        Ok(())
    }

    /// Takes out what follows the cursor.
    fn erase(&mut self, bytes: usize) -> Done {
        self.text.replace_range(self.cursor..self.cursor + bytes, "");
        self.film(1)
    }

    fn write(&mut self, text: &str, keys_a_frame: usize) -> Done {
        self.status = ("editing", DIM);
        for keys in Vec::from_iter(text.chars()).chunks(keys_a_frame).map(String::from_iter) {
            self.text.insert_str(self.cursor, &keys);
            (self.cursor, self.typed) = (self.cursor + keys.len(), self.typed + keys.len());
            self.film(1)?;
        }
        Ok(())
    }

    fn save(&mut self) -> Done {
        fs::write(self.folder.join("game").join(self.file), &self.text)?;
        let saved = Instant::now();
        while !self.game.reload_changes() {
            if saved.elapsed() > Duration::from_secs(60) {
                return Err(format!("the game did not hear that {} was saved", self.file).into());
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        self.status = ("saved, and already in play", GOOD);
        Ok(())
    }

    fn errors(&self) -> usize {
        self.game.log.standing().iter().filter(|diagnostic| diagnostic.is_error()).count()
    }

    fn expect_errors(&self, count: usize) -> Done {
        if self.errors() == count { Ok(()) } else { Err(format!("{} errors stand, not {count}", self.errors()).into()) }
    }

    fn film(&mut self, frames: usize) -> Done {
        for _ in 0..frames {
            self.ticks(TICKS_A_FRAME);
            let mut picture = RgbaImage::new(VIEW.x, VIEW.y + PANEL.y);
            picture.copy_from(&tallow::game::capture(&self.game, &mut self.renderer, VIEW), 0, 0)?;
            let (overlay, state) = (&self.panel(), &self.blank.0.simulation().state());
            let particles = &self.blank.0.particles;
            let frame = Frame { state, particles, alpha: 1.0, look: Vec2::ZERO, overlay, size: PANEL, dpi: 1.0 };
            picture.copy_from(&self.blank.1.capture(&frame), 0, VIEW.y)?;
            picture.save(self.folder.join(format!("{:03}.png", self.frames)))?;
            self.frames += 1;
        }
        Ok(())
    }

    /// The file's name, and the cursor's line between its neighbours.
    fn panel(&self) -> Overlay {
        const MARGIN: f32 = 12.0;
        const ROW: f32 = 22.0;
        let (mut overlay, size, cell) = (Overlay::default(), PANEL.as_vec2(), Overlay::cell(TEXT_SIZE).x);
        let (status, color) = if self.errors() > 0 { ("a typo, and the game goes on", BAD) } else { self.status };
        overlay.rect(Vec2::ZERO, size, BACK);
        overlay.text(Vec2::new(MARGIN, 6.0), self.file, TEXT_SIZE, PLAIN);
        overlay.text(Vec2::new(size.x - MARGIN - cell * status.len() as f32, 6.0), status, TEXT_SIZE, color);
        overlay.rect(Vec2::new(0.0, 29.0 + ROW), Vec2::new(size.x, ROW), RAISED);

        let before = Vec::from_iter(self.text[..self.cursor].split('\n'));
        let (line, left) = (before.len() - 1, before[before.len() - 1]);
        let indent = left.len() - left.trim_start().len();
        let place = |column: usize, row: usize| Vec2::new(MARGIN + cell * column as f32, 30.0 + ROW * row as f32);
        let (left, right) = (&left[indent..], self.text[self.cursor..].lines().next().unwrap_or_default());
        let (old, new) = left.split_at(left.len().saturating_sub(self.typed));
        for (column, text, color) in [(0, old, PLAIN), (old.len(), new, TYPED), (left.len(), right, PLAIN)] {
            overlay.text(place(column, 1), text, TEXT_SIZE, color);
        }
        overlay.rect(place(left.len(), 1), Vec2::new(1.5, ROW - 2.0), TYPED);
        for (row, text) in self.text.lines().skip(line.saturating_sub(1)).take(3).enumerate().step_by(2) {
            overlay.text(place(0, row), text.trim_start(), TEXT_SIZE, DIM);
        }
        overlay
    }

    fn pack(&self, gif: &Path) -> Done {
        let frames = (0..self.frames).map(|frame| self.folder.join(format!("{frame:03}.png")));
        let mut convert = Command::new("convert");
        convert.args(["-delay", "10", "-loop", "0"]).args(frames);
        // Each frame keeps only the pixels that changed much, and then gets a palette of its own for those.
        convert.args(["-alpha", "off", "-fuzz", "5%", "-layers", "OptimizeTransparency", "+fuzz"]);
        convert.args(["-dither", "FloydSteinberg", "-colors", "255"]).arg(gif);
        if convert.status()?.success() { Ok(()) } else { Err("ImageMagick could not pack the frames".into()) }
    }
}
