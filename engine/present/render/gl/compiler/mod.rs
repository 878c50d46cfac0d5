//! Compiles programs while frames go on. A draw whose program is not ready uses a stand-in that is, or is left out.
//!
//! A GPU's driver compiles on its own threads, and says when it is done. Mesa's software renderer does most of the work
//! within the first draw, so there a [`Worker`] makes that draw first.

#[cfg(target_os = "linux")]
mod worker;

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use super::pipeline::Pipeline;
use super::{DrawState, Program};
use worker::{Ticket, Worker};

/// How long one frame may wait for new programs. One that the driver has cached is then seldom late.
const PATIENCE: Duration = Duration::from_millis(6);
/// The most stand-ins that a draw tries.
const MAX_STAND_INS: usize = 16;

/// What becomes of a draw whose program is not ready.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Urgency {
    /// It waits for it.
    Wait,
    /// It has it compiled, and makes do until then.
    Request,
    /// It makes do, and has nothing compiled.
    MakeDo,
    /// It has it compiled. Nothing is drawn, even if it is ready.
    Prepare,
}

pub(crate) struct Compiler {
    worker: Option<Worker>,
    pub urgency: Cell<Urgency>,
    patience: Cell<Duration>,
    /// What this frame has spent on programs that were complete. NVIDIA's driver leaves a third of the work until then.
    linking: Cell<Duration>,
    waiting: Cell<usize>,
}

impl Compiler {
    /// `None` if the driver gives no way to compile in the background.
    pub(crate) fn new() -> Option<Compiler> {
        let worker = Worker::start();
        let (urgency, (patience, linking, waiting)) = (Cell::new(Urgency::Wait), Default::default());
        (worker.is_some() || super::compile_in_parallel()).then_some(Compiler {
            worker,
            urgency,
            patience,
            linking,
            waiting,
        })
    }

    pub(crate) fn begin_frame(&self, urgency: Urgency) {
        self.urgency.set(urgency);
        // A browser reports nothing new until the frame is over.
        self.patience.set(if crate::core::IS_WEB { Duration::ZERO } else { PATIENCE });
        self.linking.take();
        self.waiting.set(0);
    }

    /// How many of this frame's draws were left out, or made with a stand-in.
    pub(crate) fn draws_waiting(&self) -> usize {
        self.waiting.get()
    }

    /// Spends what is left of the frame's patience.
    fn wait_for(&self, is_done: impl Fn() -> bool) {
        let start = Instant::now();
        while self.urgency.get() == Urgency::Request && start.elapsed() < self.patience.get() && !is_done() {
            std::thread::sleep(Duration::from_micros(500));
        }
        self.patience.set(self.patience.get().saturating_sub(start.elapsed()));
    }
}

/// How far the compiler has got with one program.
pub(super) struct Readiness {
    compiler: Option<Rc<Compiler>>,
    /// With a worker: those that it can draw at once, and those that the worker has been asked for.
    ready: RefCell<Vec<Pipeline>>,
    requested: RefCell<Vec<(Pipeline, Ticket)>>,
    /// Each with how unlike this program it is, the nearest first.
    stand_ins: RefCell<Vec<(usize, Weak<Program>)>>,
    is_vital: Cell<bool>,
}

impl Program {
    /// Lets `other` draw in this one's place, with this one's uniforms, until this one is ready.
    pub(crate) fn add_stand_in(&self, other: &Rc<Program>, distance: usize) {
        let mut stand_ins = self.readiness.stand_ins.borrow_mut();
        stand_ins.retain(|(_, program)| program.strong_count() > 0);
        let place = stand_ins.partition_point(|(known, _)| *known < distance);
        stand_ins.insert(place, (distance, Rc::downgrade(other)));
    }

    /// Makes a draw that has no stand-in wait for this program, since without it the picture would be lost.
    pub(crate) fn make_vital(&self) {
        self.readiness.is_vital.set(true);
    }
}

impl Readiness {
    pub(super) fn new(compiler: Option<Rc<Compiler>>) -> Readiness {
        let (ready, requested, stand_ins, is_vital) = Default::default();
        Readiness { compiler, ready, requested, stand_ins, is_vital }
    }

    /// Whether to link now: either it is quick, or there is no choice.
    pub(super) fn may_link(&self, program: &Program) -> bool {
        let Some(compiler) = &self.compiler else { return true };
        match compiler.urgency.get() {
            Urgency::Wait => true,
            _ if compiler.worker.is_some() => self.requested.borrow().iter().any(|(_, ticket)| ticket.is_done()),
            Urgency::MakeDo => false,
            Urgency::Request | Urgency::Prepare => {
                program.start().then(|| compiler.wait_for(|| program.is_complete()));
                compiler.linking.get() < PATIENCE && program.is_complete()
            }
        }
    }

    pub(super) fn note_linking(&self, took: Duration) {
        self.compiler.iter().for_each(|compiler| compiler.linking.update(|spent| spent + took));
    }

    /// The program to draw with in place of `wanted`, and the state to draw in if that must be another too.
    pub(super) fn choose(
        &self,
        wanted: &Rc<Program>,
        pipeline: impl Fn(&Program) -> Option<Pipeline>,
    ) -> Option<(Rc<Program>, Option<DrawState>)> {
        let as_wanted = || wanted.link().is_ok().then(|| (wanted.clone(), None));
        let Some(compiler) = &self.compiler else { return as_wanted() };
        let wait = || {
            let chosen = as_wanted();
            compiler.worker.as_ref().and_then(|_| pipeline(wanted)).into_iter().for_each(|it| self.note_ready(it));
            chosen
        };
        match compiler.urgency.get() {
            Urgency::Wait => return wait(),
            Urgency::Prepare => {
                let is_ready = self.request(compiler, wanted, &pipeline);
                compiler.waiting.set(compiler.waiting.get() + usize::from(!is_ready));
                return None;
            }
            _ if self.request(compiler, wanted, &pipeline) => return as_wanted(),
            _ => {}
        }
        let stand_in = self.stand_in(compiler, wanted, &pipeline);
        if stand_in.is_none() && self.is_vital.get() {
            return wait();
        }
        compiler.waiting.set(compiler.waiting.get() + 1);
        stand_in
    }

    /// Returns whether the draw can be made as it is, and otherwise has it compiled.
    fn request(&self, compiler: &Compiler, program: &Program, pipeline: impl Fn(&Program) -> Option<Pipeline>) -> bool {
        let Some(worker) = &compiler.worker else { return program.outcome().is_some() };
        let is_ready = || {
            self.collect(program);
            pipeline(program).is_none_or(|it| self.ready.borrow().contains(&it))
        };
        if is_ready() {
            return true;
        }
        let is_new = |it: &Pipeline| self.requested.borrow().iter().all(|(known, _)| known != it);
        let Some(new) = pipeline(program).filter(|it| is_new(it) && compiler.urgency.get() != Urgency::MakeDo) else {
            return false;
        };
        let ticket = worker.rehearse(program.sources.clone(), new.clone());
        compiler.wait_for(|| ticket.is_done());
        self.requested.borrow_mut().push((new, ticket));
        is_ready()
    }

    /// Takes in what the worker has finished.
    fn collect(&self, program: &Program) {
        let done = Vec::from_iter(self.requested.borrow_mut().extract_if(.., |(_, ticket)| ticket.is_done()));
        for (mut pipeline, _) in done {
            _ = program.link();
            pipeline.textures.retain(|(name, _)| program.reads(name));
            self.note_ready(pipeline);
        }
    }

    fn note_ready(&self, pipeline: Pipeline) {
        let mut ready = self.ready.borrow_mut();
        (!ready.contains(&pipeline)).then(|| ready.push(pipeline));
    }

    fn stand_in(
        &self,
        compiler: &Compiler,
        wanted: &Rc<Program>,
        pipeline: impl Fn(&Program) -> Option<Pipeline>,
    ) -> Option<(Rc<Program>, Option<DrawState>)> {
        let others = self.stand_ins.borrow();
        let all = [wanted.clone()].into_iter().chain(others.iter().filter_map(|(_, program)| program.upgrade()));
        all.filter(|program| program.is_linked()).take(MAX_STAND_INS).find_map(|program| {
            (!Rc::ptr_eq(&program, wanted)).then(|| program.imitate(wanted));
            let (own, ready) = (pipeline(&program)?, program.readiness.ready.borrow().clone());
            if compiler.worker.is_none() || ready.contains(&own) {
                return Some((program, None));
            }
            let but_for_state = ready.iter().find(|it| **it == Pipeline { state: it.state, ..own.clone() })?;
            Some((program, Some(but_for_state.state)))
        })
    }
}

/// Only Linux has a context to give one.
#[cfg(not(target_os = "linux"))]
mod worker {
    pub(super) enum Worker {}
    pub(super) struct Ticket;

    impl Worker {
        pub(super) fn start() -> Option<Worker> {
            None
        }

        pub(super) fn rehearse(&self, _: std::sync::Arc<[String; 2]>, _: super::Pipeline) -> Ticket {
            match *self {}
        }
    }

    impl Ticket {
        pub(super) fn is_done(&self) -> bool {
            true
        }
    }
}
