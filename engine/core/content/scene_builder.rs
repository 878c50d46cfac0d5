//! Builds a scene's blueprint a block of its text at a time, and again only for the blocks that an edit concerns.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::blueprint::Chunk;
use super::builder::{Builder, Drafts, flatten};
use super::draft::{Draft, MAX_PARTS, Prefabs};
use super::inputs::{Inputs, Uses};
use super::parents::{self, Edge, PartId, id_of};
use super::scene::{BlockIndex, Layers};
use super::{Blueprint, Library};
use crate::core::data::{Diagnostic, Table, Value};
use crate::core::pack::Owner;
use crate::core::world::MAX_DEPTH;

/// What the next build of a scene can take from the last.
#[derive(Default)]
pub(super) struct BuiltScene {
    /// That of the scene's own keys is first.
    blocks: Vec<Rc<Built>>,
    /// No part has more ancestors than this.
    depth: usize,
}

/// The parts of one block, and what they were made from.
#[derive(Clone)]
struct Built {
    /// Of their text.
    hash: u64,
    chunk: Arc<Chunk>,
    /// One for each part.
    edges: Vec<Edge>,
    uses: Uses,
    asked: Asked,
    /// One with errors or warnings is always built again, so that they have today's lines.
    is_clean: bool,
}

/// What a block's parts have taken from the rest of their scene.
#[derive(Clone, Default)]
struct Asked {
    /// They name these parts.
    named: Vec<PartId>,
    /// A check has read the values of these.
    read: Vec<PartId>,
    /// A check has read these fields of the scene's own components.
    settings: Vec<([String; 2], Value)>,
}

pub(super) struct SceneBuilder<'a> {
    library: &'a Library,
    inputs: &'a Inputs<'a>,
    layers: &'a Layers<'a>,
    without: &'a [String],
    /// The scene's own keys, once they are built.
    settings: Value,
    /// Hashes of the keys of each entity that another block has named, and of those written inside it.
    keys: RefCell<FxHashMap<Owner, Box<[u64]>>>,
    /// How many parts there are so far.
    count: Cell<usize>,
}

/// The rest of a scene, for the parts of one block.
pub(super) struct Rest<'a> {
    scene: &'a SceneBuilder<'a>,
    asked: RefCell<Asked>,
}

impl Rest<'_> {
    pub(super) fn has(&self, key: &str) -> bool {
        let ((owner, hash), scene) = (id_of(key), self.scene);
        let read = || {
            let draft = scene.draft_alone(owner);
            let mut keys = Vec::from_iter(flatten(&draft, false).keys().map(|key| id_of(key).1));
            keys.sort_unstable();
            keys.into_boxed_slice()
        };
        let has = key.is_empty()
            || scene.layers.home(owner).is_some()
                && scene.keys.borrow_mut().entry(owner).or_insert_with(read).binary_search(&hash).is_ok();
        let named = &mut self.asked.borrow_mut().named;
        named.extend((has && named.last() != Some(&(owner, hash))).then_some((owner, hash)));
        has
    }

    /// The names of the entities at the top of the scene, for a message.
    pub(super) fn names(&self) -> Rc<[String]> {
        self.scene.layers.names()
    }

    /// The keys of a part, before the systems' checks.
    pub(super) fn values(&self, key: &str) -> Option<Table> {
        let scene = self.scene;
        self.asked.borrow_mut().read.push(id_of(key));
        if key.is_empty() {
            return scene.settings.as_table().cloned();
        }
        let (draft, inputs) = (scene.draft_alone(Owner::of_key(key)), scene.inputs.afresh());
        let (library, diagnostics, drafts) = (scene.library, &mut Vec::new(), flatten(&draft, false));
        let mut builder = Builder { library, inputs: &inputs, is_scene: true, rest: Some(self), diagnostics };
        drafts.contains_key(key).then(|| builder.part(key, "", &drafts, &mut Default::default()))
    }

    pub(super) fn setting(&self, component: &str, field: &str) -> &Value {
        let value = self.scene.settings.get(component).get(field);
        self.asked.borrow_mut().settings.push(([component, field].map(str::to_owned), value.clone()));
        value
    }
}

impl<'a> SceneBuilder<'a> {
    pub(super) fn new(
        library: &'a Library,
        inputs: &'a Inputs<'a>,
        layers: &'a Layers<'a>,
        without: &'a [String],
    ) -> SceneBuilder<'a> {
        let (settings, keys, count) = Default::default();
        SceneBuilder { library, inputs, layers, without, settings, keys, count }
    }

    /// `is_current` tells whether the assets and scripts that a block of `earlier` used are as they were.
    pub(super) fn build(
        mut self,
        earlier: &BuiltScene,
        is_current: &dyn Fn(&Uses) -> bool,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<(Blueprint, BuiltScene), Diagnostic> {
        let hashes = self.layers.hashes();
        let of_layer = |(layer, hashes): (usize, &Vec<u64>)| {
            Vec::from_iter(hashes.iter().enumerate().map(|(block, hash)| (Some((layer, block)), *hash)))
        };
        let mut plan = vec![(None, self.layers.digest(Owner::SCENE).0)];
        plan.extend(hashes.iter().enumerate().flat_map(of_layer));
        let mut unused = FxHashMap::from_iter(earlier.blocks.iter().map(|built| (built.hash, built)));
        let (mut blocks, mut fresh) = (Vec::<Rc<Built>>::with_capacity(plan.len()), Vec::new());
        for &(block, hash) in &plan {
            let is_set =
                |([component, field], was): &([String; 2], Value)| self.settings.get(component).get(field) == was;
            let holds = |it: &&Rc<Built>| {
                it.is_clean
                    && (self.inputs.skips_costly || !it.uses.has_skipped)
                    && it.asked.settings.iter().all(is_set)
                    && is_current(&it.uses)
            };
            let built = match unused.get(&hash).copied().filter(holds) {
                Some(built) if self.count.get() + built.edges.len() <= MAX_PARTS => {
                    unused.remove(&hash);
                    self.count.set(self.count.get() + built.edges.len());
                    built.clone()
                }
                _ => {
                    fresh.push(blocks.len());
                    self.block(block, hash, diagnostics)?
                }
            };
            if block.is_none() {
                self.settings = built.chunk.parts().next().map(|root| Value::Table(root.values())).unwrap_or_default();
            }
            blocks.push(built);
        }

        let stale = Vec::from_iter(unused.into_values().map(|built| &**built));
        let affected = affected(&stale, &blocks, &fresh);
        for &at in &affected {
            self.count.set(self.count.get() - blocks[at].edges.len());
            blocks[at] = self.block(plan[at].0, plan[at].1, diagnostics)?;
        }
        let known = (!earlier.blocks.is_empty() && affected.is_empty())
            .then(|| self.depth(earlier.depth, &stale, &blocks, &fresh, &hashes));
        let depth = known.flatten().unwrap_or_else(|| self.cut_loops(&mut blocks, diagnostics));
        blocks.iter().for_each(|built| self.inputs.note_all(&built.uses));
        Ok((Blueprint::new(blocks.iter().map(|built| built.chunk.clone())), BuiltScene { blocks, depth }))
    }

    /// A root that has these owners' entities, with their prefabs merged in.
    fn draft(
        &self,
        owners: &[Owner],
        prefabs: &Prefabs,
        count: &mut usize,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Draft, Diagnostic> {
        let mut draft = Draft::of_excerpt(self.layers.document(owners)?, owners)?;
        draft.expand(prefabs, count, diagnostics).map(|()| draft)
    }

    /// For a look at an entity from another block. Its own block reports its errors.
    fn draft_alone(&self, owner: Owner) -> Draft {
        let inputs = self.inputs.afresh();
        self.draft(&[owner], &inputs.prefabs(self.without), &mut 0, &mut Vec::new()).unwrap_or_default()
    }

    /// With no block, this builds the scene's own keys.
    fn block(
        &self,
        block: Option<BlockIndex>,
        hash: u64,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Rc<Built>, Diagnostic> {
        let owners = block.map_or(vec![Owner::SCENE], |block| self.layers.entities_in(block));
        let (inputs, reported) = (self.inputs.afresh(), diagnostics.len());
        // Each block's draft has a root, which counts only once.
        let mut count = self.count.get().saturating_sub(usize::from(block.is_some()));
        let draft = self.draft(&owners, &inputs.prefabs(self.without), &mut count, diagnostics);
        let draft = draft.inspect_err(|_| self.inputs.note_all(&inputs.uses()))?;
        let drafts: Drafts = flatten(&draft, block.is_none());
        self.count.set(self.count.get() + drafts.len());
        let rest = Rest { scene: self, asked: RefCell::default() };
        let mut builder =
            Builder { library: self.library, inputs: &inputs, is_scene: true, rest: Some(&rest), diagnostics };
        let (chunk, edges) = builder.build(&drafts, "");
        let is_clean = diagnostics.len() == reported && !inputs.has_reported();
        let (chunk, uses, asked) = (Arc::new(chunk), inputs.uses(), rest.asked.into_inner());
        Ok(Rc::new(Built { hash, chunk, edges, uses, asked, is_clean }))
    }

    /// A bound on how many ancestors a part has, from the bound before the edit and the parents that it changed.
    /// `None` if there may be too many.
    fn depth(
        &self,
        mut depth: usize,
        stale: &[&Built],
        blocks: &[Rc<Built>],
        fresh: &[usize],
        hashes: &[Vec<u64>],
    ) -> Option<usize> {
        let edges_of_fresh = || fresh.iter().flat_map(|at| &blocks[*at].edges).copied();
        let before = FxHashMap::from_iter(stale.iter().flat_map(|built| &built.edges).copied());
        let mut parents = FxHashMap::from_iter(edges_of_fresh());
        let mut parent_of = |part: PartId| {
            if !parents.contains_key(&part) {
                let (layer, block) = self.layers.home(part.0).filter(|_| part.0 != Owner::SCENE)?;
                let at = 1 + hashes[..layer].iter().map(Vec::len).sum::<usize>() + block;
                parents.extend(blocks[at].edges.iter().copied());
            }
            *parents.get(&part)?
        };
        let (mut of_new, mut lowered) = (0, 0);
        for (part, parent) in edges_of_fresh().filter(|(part, parent)| before.get(part) != Some(parent)) {
            let own = std::iter::successors(parent, |above| parent_of(*above)).take(MAX_DEPTH + 1).count();
            // All that was below a part goes down with it.
            if before.contains_key(&part) { lowered += own } else { of_new = own.max(of_new) }
        }
        depth = of_new.max(depth + lowered);
        (depth <= MAX_DEPTH).then_some(depth)
    }

    /// Returns how many ancestors any part has at most.
    fn cut_loops(&self, blocks: &mut [Rc<Built>], diagnostics: &mut Vec<Diagnostic>) -> usize {
        let (cut, depth) = parents::to_cut(blocks.iter().flat_map(|built| &built.edges));
        let (mut at, mut before) = (0, 0);
        for place in cut {
            while place >= before + blocks[at].edges.len() {
                (before, at) = (before + blocks[at].edges.len(), at + 1);
            }
            let (built, index) = (Rc::make_mut(&mut blocks[at]), place - before);
            let draft = self.draft_alone(built.edges[index].0.0);
            let (drafts, part) = (flatten(&draft, false), built.chunk.parts().nth(index));
            diagnostics.extend(part.and_then(|part| drafts.get(part.key())).map(|it| it.blame(parents::error())));
            (built.chunk, built.edges[index].1) = (Arc::new(built.chunk.without_parent(index)), None);
            built.is_clean = false;
        }
        depth
    }
}

/// The places of the reused blocks that name a part which has gone, or whose checks read one that has changed.
fn affected(stale: &[&Built], blocks: &[Rc<Built>], fresh: &[usize]) -> Vec<usize> {
    if stale.is_empty() {
        return Vec::new();
    }
    fn parts(built: &Built) -> impl Iterator<Item = (PartId, super::Part<'_>)> {
        built.edges.iter().map(|(id, _)| *id).zip(built.chunk.parts())
    }
    let before = FxHashMap::from_iter(stale.iter().flat_map(|built| parts(built)));
    let after = FxHashMap::from_iter(fresh.iter().flat_map(|at| parts(&blocks[*at])));
    let gone = FxHashSet::from_iter(before.keys().filter(|id| !after.contains_key(id)));
    let has_changed = |id| before.get(id).is_some_and(|was| after.get(id).is_none_or(|is| !was.says_the_same(*is)));
    let is_affected = |at: &usize| {
        let Asked { named, read, .. } = &blocks[*at].asked;
        (!gone.is_empty() && named.iter().any(|id| gone.contains(id)) || read.iter().any(has_changed))
            && fresh.binary_search(at).is_err()
    };
    (0..blocks.len()).filter(is_affected).collect()
}
