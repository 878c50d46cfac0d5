//! Drives the editor as a user would. Things are found by the text that the panels show.

use glam::{UVec2, Vec2};
use tallow::game::{Entry, Game, Options};
use tallow::input::{Change, Control};
use tallow::internal::editor::Editor;
use tallow::internal::play::WindowEditor;
use tallow::internal::window::Event;

use crate::common::{Display, Pack};

const WINDOW: UVec2 = UVec2::new(1280, 720);
/// The tree is to the left of the one, and the inspector to the right of the other.
const TREE_EDGE: f32 = 200.0;
const INSPECTOR_EDGE: f32 = 970.0;
const DRAWER_EDGE: f32 = 560.0;
/// The middle of the view.
pub const MIDDLE: Vec2 = Vec2::new(585.0, 297.0);
/// A camera for a scene, which puts the origin there.
pub const EYE: &str = "[entities.eye]\nposition = [0, 0, 10]\ncamera = {}\n";

/// Where the view shows a point of the XY plane, in a scene with [`EYE`] that is seen from the front.
pub fn on_screen(x: f32, y: f32) -> Vec2 {
    MIDDLE + Vec2::new(x, -y) * 36.1
}

pub struct EditorDriver<'a> {
    pub editor: Editor,
    pub game: Game,
    /// A real window that is sent the same events. The editor in this process then only says where things are.
    pub display: Option<&'a Display>,
}

impl EditorDriver<'_> {
    pub fn on(pack: &Pack) -> Self {
        Self::with(pack.options())
    }

    pub fn with(options: Options) -> Self {
        let mut game = Game::open(options).unwrap();
        let mut driver = EditorDriver { editor: Editor::new(&mut game), game, display: None };
        driver.wait(0.0).wait(0.0).wait(0.0);
        driver
    }

    /// One frame.
    pub fn wait(&mut self, seconds: f64) -> &mut Self {
        self.editor.advance(&mut self.game, seconds);
        self.editor.lay_out(&mut self.game, WINDOW, 1.0);
        self
    }

    fn send(&mut self, events: impl IntoIterator<Item = Event>, xdotool: &[&str]) -> &mut Self {
        self.display.iter().for_each(|display| display.xdotool(xdotool));
        events.into_iter().for_each(|event| self.editor.event(event));
        self.wait(0.0)
    }

    pub fn point(&mut self, at: Vec2) -> &mut Self {
        let at = at.round();
        self.send([Event::Input(Change::Pointer(at))], &["mousemove", &at.x.to_string(), &at.y.to_string()])
    }

    pub fn button(&mut self, is_down: bool) -> &mut Self {
        let change = Change::level(Control::named("mouse_left").unwrap(), is_down.into());
        self.send([Event::Input(change)], &[if is_down { "mousedown" } else { "mouseup" }, "1"])
    }

    /// Holds down a key or a button, or lets it go. A real window is not told.
    pub fn hold(&mut self, name: &'static str, is_down: bool) -> &mut Self {
        if is_down && !name.starts_with("mouse") {
            self.editor.event(Event::Key { name, shift: false, ctrl: false });
        }
        self.editor.event(Event::Input(Change::level(Control::named(name).unwrap(), is_down.into())));
        self.wait(0.0)
    }

    /// Does something with "shift" or "ctrl" held.
    pub fn holding(&mut self, key: &str, work: impl FnOnce(&mut Self)) -> &mut Self {
        let control = Control::named(&format!("left_{key}")).unwrap();
        self.send([Event::Input(Change::Press(control))], &["keydown", key]);
        work(self);
        self.send([Event::Input(Change::Release(control))], &["keyup", key])
    }

    /// Long enough after the last not to make a double click.
    pub fn click_at(&mut self, at: Vec2) -> &mut Self {
        self.wait(0.7).point(at).button(true).button(false)
    }

    pub fn drag(&mut self, from: Vec2, to: Vec2) -> &mut Self {
        self.point(from).button(true).point(from.midpoint(to)).point(to).button(false)
    }

    /// Such as "ctrl+z" or "enter".
    pub fn press(&mut self, keys: &str) -> &mut Self {
        let key = Control::named(keys.rsplit('+').next().unwrap()).unwrap();
        let down = Event::Key { name: key.name(), shift: keys.contains("shift+"), ctrl: keys.contains("ctrl+") };
        let names = [("enter", "Return"), ("escape", "Escape"), ("end", "End"), ("delete", "Delete")];
        let for_xdotool = match names.iter().find(|(name, _)| *name == keys) {
            Some((_, name)) => (*name).to_owned(),
            None => keys.replace("f1", "F1").replace("f2", "F2").replace("f6", "F6"),
        };
        let pasted = (keys == "ctrl+v").then(|| Event::Input(Change::Paste(self.editor.copied().to_owned())));
        self.send([down, Event::Input(Change::Release(key))].into_iter().chain(pasted), &["key", &for_xdotool])
    }

    /// Replaces what the field with the keyboard has.
    pub fn enter(&mut self, text: &str) -> &mut Self {
        self.press("ctrl+a").type_in(text).press("enter")
    }

    pub fn type_in(&mut self, text: &str) -> &mut Self {
        self.send(text.chars().map(Event::Text), &["type", "--", text])
    }

    pub fn shows(&self, part: &str) -> bool {
        self.editor.texts().iter().any(|(text, _)| text.contains(part))
    }

    #[track_caller]
    fn find_where(&self, wanted: &str, is_there: impl Fn(Vec2) -> bool) -> Vec2 {
        let texts = self.editor.texts();
        let found = texts.iter().rfind(|(text, at)| text == wanted && is_there(*at));
        found.unwrap_or_else(|| panic!("no {wanted:?} among {texts:?}")).1
    }

    /// The frontmost.
    #[track_caller]
    pub fn find(&self, text: &str) -> Vec2 {
        self.find_where(text, |_| true)
    }

    #[track_caller]
    pub fn row(&self, name: &str) -> Vec2 {
        self.find_where(name, |at| at.x < TREE_EDGE)
    }

    /// Clicks each in turn, as through a menu.
    #[track_caller]
    pub fn click(&mut self, texts: &[&str]) -> &mut Self {
        for text in texts {
            let is_menu = ["File", "Edit", "Add", "View"].contains(text);
            self.click_at(self.find_where(text, |at| !is_menu || at.y < 40.0));
        }
        self
    }

    #[track_caller]
    pub fn select(&mut self, name: &str) -> &mut Self {
        self.click_at(self.row(name))
    }

    /// The first by a click on its row, and the rest with Ctrl.
    #[track_caller]
    pub fn select_all(&mut self, names: &[&str]) -> &mut Self {
        self.select(names[0]).holding("ctrl", |driver| names[1..].iter().for_each(|name| _ = driver.select(name)))
    }

    /// The caption of a tile in the browser.
    #[track_caller]
    pub fn tile(&self, name: &str) -> Vec2 {
        self.find_where(name, |at| at.y > DRAWER_EDGE && at.x < INSPECTOR_EDGE)
    }

    /// Drags an asset from the browser.
    #[track_caller]
    pub fn drag_in(&mut self, name: &str, to: Vec2) -> &mut Self {
        self.drag(self.tile(name) - Vec2::Y * 40.0, to)
    }

    #[track_caller]
    pub fn label(&self, label: &str) -> Vec2 {
        self.find_where(label, |at| at.x > INSPECTOR_EDGE)
    }

    /// Types the three numbers of a vector's row.
    #[track_caller]
    pub fn set_vector(&mut self, label: &str, numbers: [&str; 3]) -> &mut Self {
        for (number, x) in numbers.into_iter().zip([1115.0, 1170.0, 1225.0]) {
            self.click_at(self.label(label).with_x(x)).enter(number);
        }
        self
    }

    /// Turns the wheel over the inspector until it shows a text.
    pub fn scroll_to(&mut self, wanted: &str) -> &mut Self {
        self.point(Vec2::new(INSPECTOR_EDGE + 20.0, 400.0));
        for _ in 0..100 {
            if self.editor.texts().iter().any(|(text, at)| text == wanted && at.y < 680.0) {
                break;
            }
            self.send([Event::Input(Change::Wheel(Vec2::NEG_Y))], &["click", "5"]);
            // Scrolling glides to its end.
            (0..12).for_each(|_| _ = self.wait(0.1));
        }
        self
    }

    /// Clicks what the inspector has beside a label: a row's only widget, or the last of them.
    #[track_caller]
    pub fn open_field(&mut self, label: &str) -> &mut Self {
        let y = self.find_where(label, |at| at.x > INSPECTOR_EDGE).y;
        self.click_at(Vec2::new(1225.0, y))
    }

    #[track_caller]
    pub fn set(&mut self, label: &str, typed: &str) -> &mut Self {
        self.open_field(label).enter(typed)
    }

    /// Saves, and asserts that the game finds no error with the files.
    #[track_caller]
    pub fn save(&mut self) -> &mut Self {
        self.press("ctrl+s");
        assert!(!self.editor.has_unsaved_edits(), "{}", self.log());
        assert!(self.game.log.standing().is_empty(), "{:?}", self.game.log.standing());
        self
    }

    pub fn face_the_front(&mut self) -> &mut Self {
        self.click(&["View", "From the front"]).press("escape")
    }

    pub fn log(&self) -> String {
        let line = |entry: &Entry| match entry {
            Entry::Printed(text) | Entry::Note(text) => format!("{text}\n"),
            Entry::Diagnostic(diagnostic) => format!("{diagnostic}\n"),
        };
        self.game.log.entries().iter().map(line).collect()
    }
}

pub const MAIN: &str = "scenes/main.toml";

pub fn read(pack: &Pack, path: &str) -> String {
    std::fs::read_to_string(pack.root().join(path)).unwrap()
}

/// The lines that were taken away and added, each after its sign.
pub fn diff(old: &str, new: &str) -> Vec<String> {
    let lines = similar::TextDiff::from_lines(old, new);
    let changes = lines.iter_all_changes().filter(|change| change.tag() != similar::ChangeTag::Equal);
    changes.map(|change| format!("{}{}", change.tag(), change.value().trim_end())).collect()
}

/// Works on a scene and saves it. Returns how its lines have changed.
#[track_caller]
pub fn changes(scene: &str, work: impl FnOnce(&mut EditorDriver)) -> Vec<String> {
    let pack = Pack::new(&[(MAIN, scene)]);
    let mut driver = EditorDriver::on(&pack);
    work(&mut driver);
    driver.save();
    diff(scene, &read(&pack, MAIN))
}
