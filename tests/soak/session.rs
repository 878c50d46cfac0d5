//! The game with its files watched, beside a count of what it should have come to.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::time::{Duration, Instant};

use glam::{UVec2, Vec2};
use tallow::game::Options;
use tallow::input::Input;
use tallow::internal::overlay::Overlay;
use tallow::internal::render::Frame;
use tallow::render::Renderer;

use crate::common::{Pack, Play};
use crate::files::{self, Subject};
use crate::outskirts::{self, ENTRY_TICKS};

/// Only there so that a broken test ends.
const PATIENCE: Duration = Duration::from_secs(120);
/// Pixels to a metre, and to each thing that is shown.
const SIDE: u32 = 8;

#[derive(Clone, Copy, PartialEq)]
enum Guest {
    Away,
    /// In `mods/`, with a need that is not met.
    LeftOut,
    Playing,
}

/// What the scripts should have added up.
#[derive(Default)]
struct Totals {
    steps: u64,
    pay: u64,
    runs: u64,
    stay: u64,
    coins: u64,
}

pub struct Session {
    pub play: Play,
    pack: Pack,
    renderer: Renderer,
    /// The last good one of each.
    versions: BTreeMap<Subject, u32>,
    broken: BTreeSet<Subject>,
    breakages: BTreeMap<Subject, usize>,
    guest: Guest,
    totals: Totals,
}

impl Session {
    pub fn new() -> Session {
        let pack = Pack::new(&[]);
        Subject::ALL.into_iter().for_each(|subject| pack.write(subject.path(), subject.good(1)));
        files::fixed().into_iter().for_each(|(path, bytes)| pack.write(path, bytes));
        fs::create_dir(pack.root().join("mods")).unwrap();
        let mut play = Play::open(Options { watch: true, ..pack.options() });
        play.clean();
        let (versions, renderer) = (Subject::ALL.map(|subject| (subject, 1)).into(), Renderer::headless().unwrap());
        let (broken, breakages, totals) = Default::default();
        let mut session = Session { play, pack, renderer, versions, broken, breakages, guest: Guest::Away, totals };
        // Until the sentry has moved, an edit of its place in the scene would rightly reach it.
        session
            .play
            .eval("world.find('sentry').position = vector.create(0, -9, 0) world.find('sentry'):restart('patrol')");
        session
    }

    /// Changes the files on disk, and waits for the game to hear of it.
    pub fn edit(&mut self, subject: Subject, breaks: bool) {
        let (version, way) = (self.versions[&subject] + 1, self.breakages.get(&subject).copied().unwrap_or(0));
        let bytes = if breaks { subject.broken(version, way) } else { subject.good(version) };
        match (subject, self.guest, breaks) {
            (Subject::Mod, Guest::Away, _) => self.bring_guest(version, breaks),
            (Subject::Mod, Guest::Playing, true) => self.replace(&format!("mods/guest/{}", subject.path()), &bytes),
            (Subject::Mod, ..) => {
                fs::rename(self.pack.root().join("mods/guest"), self.pack.beside("guest")).unwrap();
                fs::remove_dir_all(self.pack.beside("guest")).unwrap();
                self.guest = Guest::Away;
            }
            _ => self.replace(subject.path(), &bytes),
        }
        if breaks {
            self.broken.insert(subject);
            self.breakages.insert(subject, way + 1);
        } else {
            self.broken.remove(&subject);
            self.versions.insert(subject, version);
        }
        let (on_disk, deadline) =
            (crate::common::disk(self.pack.layout()).read(&mut Vec::new()), Instant::now() + PATIENCE);
        while self.play.game.simulation().loaded().sources != on_disk {
            assert!(Instant::now() < deadline, "the game never heard of an edit of {subject:?}");
            if !self.play.game.reload_changes() {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
    }

    fn replace(&self, path: &str, bytes: &[u8]) {
        fs::write(self.pack.beside("draft"), bytes).unwrap();
        fs::rename(self.pack.beside("draft"), self.pack.root().join(path)).unwrap();
    }

    fn bring_guest(&mut self, version: u32, breaks: bool) {
        let manifest = if breaks { "depends.missing = '1'" } else { "" };
        for (path, bytes) in files::guest(version, manifest) {
            self.pack.write(&format!("../guest/{path}"), bytes);
        }
        fs::rename(self.pack.beside("guest"), self.pack.root().join("mods/guest")).unwrap();
        self.guest = if breaks { Guest::LeftOut } else { Guest::Playing };
    }

    pub fn ticks(&mut self, count: u64) {
        let (version, from) = (|subject| u64::from(self.versions[&subject]), self.play.tick());
        self.totals.steps += count * version(Subject::Constant);
        self.totals.pay += ((from + count) / 25 - from / 25) * version(Subject::Tasks);
        self.totals.runs += if self.broken.contains(&Subject::Flaky) { 0 } else { count * version(Subject::Flaky) };
        self.totals.stay += if self.guest == Guest::Playing { count } else { 0 };
        let entries = (from + count) / ENTRY_TICKS - from / ENTRY_TICKS;
        self.totals.coins += entries * version(Subject::Objects) * version(Subject::Data);
        self.play.ticks(count);
    }

    /// A second player joins, plays for so many ticks, and leaves.
    pub fn visit(&mut self, ticks: u64) {
        self.play.game.give(1, Input::press("pad_a"));
        self.ticks(ticks);
        self.play.game.unseat(1);
    }

    /// Goes back past a few edits, and comes forward through them again.
    pub fn rewind_and_return(&mut self) {
        let (now, hash) = (self.play.tick(), self.play.hash());
        self.play.game.seek(now - 700);
        assert_eq!(self.play.tick(), now - 700);
        self.play.game.seek(now);
        assert_eq!(self.play.hash(), hash);
    }

    /// Each file's last good version is what is seen and heard, and just the broken ones have errors.
    pub fn assert_edits_show(&mut self, when: &str) {
        let (game, size) = (&mut self.play.game, UVec2::new(Subject::SHOWN.len() as u32, 1) * SIDE);
        let picture = self.renderer.capture(&Frame {
            state: &game.simulation().state(),
            particles: &game.particles,
            alpha: 1.0,
            look: Vec2::ZERO,
            overlay: &Overlay::default(),
            size,
            dpi: 1.0,
        });
        for (subject, place) in Subject::SHOWN.into_iter().zip(0..) {
            let [red, green, blue, _] = picture[(place * SIDE + SIDE / 2, SIDE / 2)].0;
            let is_there = subject != Subject::Mod || self.guest == Guest::Playing;
            let expected = files::color(self.versions[&subject]).map(|channel| channel && is_there);
            assert_eq!([red, green, blue].map(|channel| channel > 127), expected, "{subject:?} after {when}");
        }

        let mut sound = [[0.0; 2]; 200];
        game.audio.render(8000, &mut sound);
        let (heard, expected) = (sound[199][0], files::level(self.versions[&Subject::Sound]));
        assert!((heard - expected).abs() < 0.01, "{heard} is heard and not {expected} after {when}");

        game.flush_log();
        let subject_at = |pack: &str, file: &str| match pack {
            "guest" => Some(Subject::Mod),
            _ => Subject::ALL.into_iter().find(|subject| subject.path() == file),
        };
        let standing = game.log.standing();
        let at_fault = standing.iter().map(|it| it.location.as_ref().and_then(|at| subject_at(&at.pack, &at.file)));
        let expected = self.broken.iter().copied().map(Some).collect();
        assert_eq!(BTreeSet::from_iter(at_fault), expected, "after {when}: {standing:#?}");
        // As a window shows it, with the errors on top.
        tallow::game::capture(game, &mut self.renderer, size);
        game.log.take();
    }

    pub fn assert_state(&mut self, when: &str) {
        let (tick, Totals { steps, pay, runs, stay, coins }) = (self.play.tick(), &self.totals);
        let (strides, version) = (tick / 25, |subject| self.versions[&subject]);
        let walked = strides / 4 * 10 + (1..=strides % 4).sum::<u64>();
        let has_visitor = version(Subject::Scene) % 2 == 1;
        let moths = (tick / 40 - tick.saturating_sub(90) / 40) + 1 + u64::from(has_visitor);
        let stay = if self.guest == Guest::Playing { stay.to_string() } else { "nil".to_owned() };
        let facts = [
            ("main.starts, main.total, main.minutes", format!("1, {steps}, {}", tick / 3600)),
            ("sentry.position, sentry.laps, sentry.pay", format!("({walked}, -9, 0), {}, {pay}", tick / 100)),
            ("sentry.rank, world.find('flaky').runs", format!("{}, {runs}", version(Subject::Tasks))),
            ("world.find('eye').camera.far", (100 + version(Subject::Scene)).to_string()),
            ("world.find('visitor') ~= nil, #moths", format!("{has_visitor}, {moths}")),
            (
                "world.find('placed').light.range, moths[#moths].light.range",
                format!("{0}, {0}", version(Subject::Prefab)),
            ),
            ("game.pack('guest') and game.pack('guest').stay", stay),
        ];
        let (asked, expected): (Vec<_>, Vec<_>) =
            facts.into_iter().chain(outskirts::facts(tick, *coins, version)).unzip();
        let names = "local main, sentry, moths = game.pack('game'), world.find('sentry'), world.query('#moth')
            local ledger, steward, yard = world.find('ledger'), world.find('steward'), world.find('yard')";
        let line = format!("{names} return {}", asked.join(", "));
        assert_eq!(self.play.eval(&line), expected.join(", "), "after {when}");
    }
}
