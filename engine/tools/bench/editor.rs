//! A frame of the editor's panels, laid out and made into triangles, and edits through them, in a small scene and a large one.

use std::error::Error;

use cpu_time::ThreadTime;
use glam::{UVec2, Vec2};

use super::{BenchResult, Benchmark, Workload, median_of, print};
use crate::app::play::WindowEditor;
use crate::app::window::Event;
use crate::core::input::{Change, Control};
use crate::tools::editor::Editor;

pub(crate) const BENCHMARKS: &[Benchmark] = &[("editor", panels)];

const WINDOW: UVec2 = UVec2::new(1280, 720);

/// Lights, each with nine boxes below it, on a square about the camera's aim.
fn scene(entities: usize) -> String {
    let side = (entities as f32 / 10.0).sqrt().ceil() as usize;
    let entity = |index: usize| match (index / 10, index % 10) {
        (lamp, 0) => {
            let [x, z] = [lamp % side, lamp / side].map(|place| (place as f32 - side as f32 / 2.0) * 4.0);
            format!("[entities.lamp_{lamp}]\nposition = [{x}, 2, {z}]\nlight = {{ range = 3 }}\n")
        }
        (lamp, place) => {
            let (x, z) = (place % 3, place / 3);
            format!("[entities.box_{index}]\nparent = \"lamp_{lamp}\"\nposition = [{x}, -2, {z}]\nmesh = {{}}\n")
        }
    };
    (0..entities).map(entity).chain(["[entities.eye]\nposition = [0, 8, 16]\ncamera = {}\n".to_owned()]).collect()
}

struct EditorRun {
    editor: Editor,
    workload: Workload,
}

impl EditorRun {
    /// With a light selected, so that the inspector and the gizmo are at work too.
    fn new(entities: usize) -> Result<EditorRun, Box<dyn Error>> {
        let mut workload = Workload::new(&[("scenes/main.toml", &scene(entities))])?;
        let mut run = EditorRun { editor: Editor::new(&mut workload.game), workload };
        (0..3).for_each(|_| run.frame());
        run.select_light().map(|()| run)
    }

    fn select_light(&mut self) -> BenchResult {
        self.editor.advance(&mut self.workload.game, 1.0);
        let (row, button) = (self.find("lamp_1")?, Control::named("mouse_left").ok_or("there is no left button")?);
        for change in [Change::Pointer(row), Change::Press(button), Change::Release(button)] {
            self.editor.event(Event::Input(change));
        }
        self.frame();
        self.find("brightness").map(drop)
    }

    fn find(&self, text: &str) -> Result<Vec2, Box<dyn Error>> {
        let found = self.editor.texts().into_iter().find(|(shown, _)| shown == text);
        Ok(found.ok_or_else(|| format!("the panels do not show \"{text}\""))?.1)
    }

    fn frame(&mut self) {
        self.editor.lay_out(&mut self.workload.game, WINDOW, 1.0);
    }

    /// From the key to the frame that shows its result: the file is rewritten and loaded again.
    fn press_ctrl(&mut self, name: &'static str) {
        self.editor.event(Event::Key { name, shift: false, ctrl: true });
        self.frame();
    }

    /// Takes hold of the first number of the selection's position.
    fn grab(&mut self) -> Result<Vec2, Box<dyn Error>> {
        let label = self.find("position")?;
        let is_beside = |(text, at): &(String, Vec2)| {
            (at.y - label.y).abs() < 4.0 && at.x > label.x && text.contains(|c: char| c.is_ascii_digit())
        };
        let number = self.editor.texts().into_iter().find(is_beside).ok_or("the panels show no position")?.1;
        let button = Control::named("mouse_left").ok_or("there is no left button")?;
        for change in [Change::Pointer(number), Change::Press(button)] {
            self.editor.event(Event::Input(change));
        }
        self.frame();
        Ok(number)
    }

    /// From a move of the pointer to the frame that shows its result.
    fn drag(&mut self, to: Vec2) -> Result<f64, Box<dyn Error>> {
        let before = self.workload.game.installed().clone();
        self.editor.event(Event::Input(Change::Pointer(to)));
        let time = processor_time(|| self.frame());
        (*self.workload.game.installed() != before).then_some(time).ok_or("the drag changed no file".into())
    }
}

/// In milliseconds. A ratio of times by the clock would hang on which of two frames was interrupted.
fn processor_time(work: impl FnOnce()) -> f64 {
    let start = ThreadTime::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

fn panels() -> BenchResult {
    let mut sittings = [(100, EditorRun::new(100)?, Vec::new()), (10_000, EditorRun::new(10_000)?, Vec::new())];
    // By turns, so that whatever else the machine does falls on both alike.
    for _ in 0..301 {
        sittings.iter_mut().for_each(|(_, run, times)| times.push(processor_time(|| run.frame())));
    }
    for (entities, _, times) in &mut sittings {
        print(&format!("editor_panels_{entities}"), median_of(std::mem::take(times)));
    }
    for _ in 0..21 {
        for (_, run, times) in &mut sittings {
            times.push(processor_time(|| run.press_ctrl("d")));
            run.press_ctrl("z");
            run.select_light()?;
        }
    }
    let mut grabbed = Vec::new();
    for (entities, run, times) in &mut sittings {
        print(&format!("editor_duplicate_{entities}"), median_of(std::mem::take(times)));
        grabbed.push(run.grab()?);
    }
    for step in 1..=61_u8 {
        for ((_, run, times), from) in sittings.iter_mut().zip(&grabbed) {
            times.push(run.drag(*from - Vec2::X * 10.0 * f32::from(step))?);
        }
    }
    for (entities, run, times) in sittings {
        print(&format!("editor_drag_{entities}"), median_of(times));
        run.workload.check()?;
    }
    Ok(())
}
