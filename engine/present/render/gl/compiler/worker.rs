//! Makes a small copy of each new draw on another thread, in a context of its own. Mesa's software renderer shares no
//! machine code between contexts, but it keeps what it compiled on the disk, where the real draw then finds it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use glam::UVec2;

use crate::present::render::gl::pipeline::Pipeline;
use crate::present::render::gl::{self, Framebuffer, Headless, Program, Texture, VertexArray};
use crate::systems::camera::Rect;

/// The driver writes its cache on a thread of low priority, and does not say when it has. It gets at most this long.
const WRITING: Duration = Duration::from_millis(120);
/// A draw that is quicker than this was in the cache already.
const CACHED: Duration = Duration::from_millis(20);

type Job = (Arc<[String; 2]>, Pipeline, Arc<OnceLock<Instant>>);

pub(super) struct Worker {
    jobs: Option<Sender<Job>>,
    stops: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

/// Gets the time from which a draw is in the cache.
pub(super) struct Ticket(Arc<OnceLock<Instant>>);

impl Ticket {
    /// A job that the worker has dropped counts too, and is left to the real draw.
    pub(super) fn is_done(&self) -> bool {
        Arc::strong_count(&self.0) == 1 && self.0.get().is_none_or(|from| Instant::now() >= *from)
    }
}

impl Worker {
    /// `None` unless the current context is Mesa's software renderer, with its cache on.
    pub(super) fn start() -> Option<Worker> {
        let is_on = |name| std::env::var(name).is_ok_and(|it| ["1", "true", "y", "yes"].contains(&&*it.to_lowercase()));
        let device = gl::device();
        if !device.contains("llvmpipe") || is_on("MESA_SHADER_CACHE_DISABLE") || !Headless::is_available() {
            return None;
        }
        let ((jobs, queue), stops) = (channel::<Job>(), Arc::new(AtomicBool::new(false)));
        let must_stop = stops.clone();
        let work = move || {
            // Until there is a job, the frames have the processor to themselves.
            let Ok(first) = queue.recv() else { return };
            let Some(_context) = Headless::like_a_window().ok().filter(|_| gl::device() == device) else { return };
            for (sources, pipeline, ticket) in [first].into_iter().chain(queue) {
                if must_stop.load(Ordering::Relaxed) {
                    return;
                }
                let start = ThreadTime::now();
                (Arc::strong_count(&ticket) > 1).then(|| rehearse(&sources, &pipeline));
                let took = start.elapsed();
                _ = ticket.set(Instant::now() + if took < CACHED { Duration::ZERO } else { took.min(WRITING) });
            }
        };
        let thread = std::thread::Builder::new().name("shaders".to_owned()).stack_size(8 << 20).spawn(work).ok()?;
        Some(Worker { jobs: Some(jobs), stops, thread: Some(thread) })
    }

    pub(super) fn rehearse(&self, sources: Arc<[String; 2]>, pipeline: Pipeline) -> Ticket {
        let ticket = Arc::new(OnceLock::new());
        _ = self.jobs.as_ref().map(|jobs| jobs.send((sources, pipeline, ticket.clone())));
        Ticket(ticket)
    }
}

/// The program must not end while the thread is inside the driver.
impl Drop for Worker {
    fn drop(&mut self) {
        self.stops.store(true, Ordering::Relaxed);
        self.jobs = None;
        _ = self.thread.take().map(JoinHandle::join);
    }
}

fn rehearse([vertex, fragment]: &[String; 2], pipeline: &Pipeline) {
    let Ok(program) = Program::new(vertex, fragment) else { return };
    let textures = Vec::from_iter(pipeline.textures.iter().map(|(name, kind)| (name, Texture::of_kind(*kind))));
    let (framebuffer, _targets) = Framebuffer::with_attachments(pipeline.target, UVec2::ONE);
    let (vertices, _buffers) = VertexArray::with_layout(&pipeline.layout, 4);
    framebuffer.bind(Rect::whole(UVec2::ONE));
    pipeline.state.apply();
    program.bind();
    textures.iter().for_each(|(name, texture)| program.texture(name, texture));
    vertices.draw(pipeline.primitive, 4, 1);
    gl::finish();
}
