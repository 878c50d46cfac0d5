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
        let pasted = (keys == "ctrl+v").then(|| Event::Input(Change::Paste(self.editor.copied().to_owned())));
        self.send(
            [down, Event::Input(Change::Release(key))].into_iter().chain(pasted),
            &["key", &keys.replace("enter", "Return").replace("f1", "F1")],
        )
    }

    /// Replaces what the field with the keyboard has.
    pub fn enter(&mut self, text: &str) -> &mut Self {
        self.press("ctrl+a").send(text.chars().map(Event::Text), &["type", text]).press("enter")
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
