//! Lua's state for the history: an image of the heap, with what Rust keeps beside it.
//!
//! While the same code is compiled, going back is putting the image back. After that, the heap has code that the image
//! lacks, which must stay. So the image is only visited, to capture a graph, and the state is built from that.

use std::collections::BTreeMap;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use mlua::Function;

use super::Scripts;
use super::graph::{Graph, Shelf};
use super::host::{Host, lua_error};
use super::modules::Code;
use super::source::Source;
use super::state::Snapshot;
use super::vm;
use crate::core::data::{Entity, Shared};

pub(crate) struct Image {
    heap: vm::Image,
    of: Weak<Host>,
    code: Rc<Code>,
    /// See `Sources`.
    revision: u64,
    in_play: Shared<BTreeMap<usize, Arc<Source>>>,
    shelf: Rc<Shelf>,
    /// The entities whose positions are cached.
    cached: Rc<[Entity]>,
}

impl Image {
    pub(super) fn bytes_beyond(&self, other: Option<&Image>) -> usize {
        let is_shared = other.is_some_and(|other| Rc::ptr_eq(&self.cached, &other.cached));
        self.heap.bytes_beyond(other.map(|other| &other.heap)) + if is_shared { 0 } else { size_of_val(&*self.cached) }
    }

    pub(super) fn graph(&self) -> mlua::Result<Graph> {
        let gone = || lua_error("its game has ended");
        let (lua, host) = self.of.upgrade().and_then(|host| Some((host.machine.upgrade()?, host))).ok_or_else(gone)?;
        let present = (host.code.replace(self.code.clone()), host.shelf.replace(self.shelf.clone()));
        let graph = lua.visit(&self.heap, || host.capture(&lua));
        host.code.replace(present.0);
        host.shelf.replace(present.1);
        graph.ok_or_else(gone)?
    }
}

impl Scripts {
    /// It costs what has been written since the last.
    pub(crate) fn snapshot(&self) -> Snapshot {
        let sources = self.host.sources.borrow();
        Snapshot::Image(Image {
            heap: self.lua.image(),
            of: Rc::downgrade(&self.host),
            code: self.host.code.borrow().clone(),
            revision: sources.revision,
            in_play: sources.in_play.clone(),
            shelf: self.host.shelf.borrow().clone(),
            cached: self.host.positions.borrow_mut().entities(),
        })
    }

    /// The image that [`Scripts::rewind`] can go back to, if the snapshot is one. Either kind of restore must follow.
    pub(crate) fn prepare_rewind<'s>(&self, snapshot: &'s Snapshot) -> Option<&'s Image> {
        self.forget_step();
        let image = snapshot.image()?;
        (image.revision == self.host.sources.borrow().revision && self.lua.can_restore(&image.heap)).then_some(image)
    }

    /// Goes back in place. The code and the world must be the image's already, with its cached positions.
    pub(crate) fn rewind(&self, image: &Image) {
        self.lua.restore(&image.heap);
        self.host.sources.borrow_mut().in_play = image.in_play.clone();
        self.host.shelf.replace(image.shelf.clone());
        self.host.positions.borrow_mut().rewind(&image.cached, &self.host.state.borrow().world);
        let report = self.host.runtime().persist.get::<Function>("report_faults");
        self.or_report(report.and_then(|report| report.call::<()>(true)));
    }
}
