//! A scene as the packs have it, from which a few entities at a time can be read.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexSet;

use crate::core::asset::{Asset, Loader};
use crate::core::data::{Diagnostic, Digest};
use crate::core::pack::{Document, Index, Owner, SceneText};

/// `scenes/NAME.toml` of each pack that has it, bottom first.
pub(crate) struct Scene(Vec<Arc<SceneText>>);

impl Asset for Scene {
    const KIND: &'static str = "scene";
    const FOLDER: &'static str = "scenes";
    const EXTENSIONS: &'static [&'static str] = &["toml"];

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        let earlier = loader.last_good::<Scene>();
        let texts = loader.versions().map(|found| {
            let earlier = earlier.iter().flat_map(|scene| &scene.0).find(|text| text.file.pack == found.pack);
            SceneText::read(found, earlier.map(|text| &**text)).map(Arc::new)
        });
        texts.collect::<Result<_, _>>().map(Scene)
    }
}

impl Scene {
    /// Without what some mods say of it. The bottom file always stays.
    pub(crate) fn layers(&self, without: &[String]) -> Layers<'_> {
        let kept = self.0.iter().enumerate().filter(|(at, text)| *at == 0 || !without.contains(&text.file.pack));
        Layers(kept.map(|(_, text)| (&**text, text.index())).collect(), OnceCell::new())
    }
}

/// The files of a scene, bottom first, and its [`Layers::names`].
pub(crate) struct Layers<'a>(Vec<(&'a SceneText, Arc<Index>)>, OnceCell<Rc<[String]>>);

/// A block of one of the files, by the place of each.
pub(super) type BlockIndex = (usize, usize);

impl Layers<'_> {
    pub(crate) fn are_split(&self) -> bool {
        self.0.iter().all(|(text, _)| text.is_split)
    }

    pub(crate) fn whole(&self) -> Result<Document, Diagnostic> {
        merged(self.0.iter().map(|(text, _)| text.whole()))
    }

    /// All that the files say of some owners.
    pub(crate) fn document(&self, owners: &[Owner]) -> Result<Document, Diagnostic> {
        merged(self.0.iter().map(|(text, _)| text.document_of(owners)))
    }

    /// Of all that the files say of one owner.
    pub(super) fn digest(&self, owner: Owner) -> Digest {
        self.0.iter().fold(Digest(owner.0), |digest, (text, index)| {
            text.digest(index.runs_of(owner), digest.bytes(text.file.pack.as_bytes()))
        })
    }

    /// The block that gives an entity its place among the others, and the run there that does.
    fn first_run(&self, owner: Owner) -> Option<(BlockIndex, u32)> {
        let first = |(layer, (text, index)): (usize, &(&SceneText, Arc<Index>))| {
            text.leading(index.runs_of(owner)).map(|(block, run)| ((layer, block as usize), run))
        };
        self.0.iter().enumerate().find_map(first)
    }

    pub(super) fn home(&self, owner: Owner) -> Option<BlockIndex> {
        self.first_run(owner).map(|(block, _)| block)
    }

    /// The entities that have their place in a block, in order.
    pub(super) fn entities_in(&self, block: BlockIndex) -> Vec<Owner> {
        let owners = self.0[block.0].0.owners_in(block.1).filter(|(_, owner)| *owner != Owner::SCENE);
        owners.filter(|(run, owner)| self.first_run(*owner) == Some((block, run.1))).map(|(_, owner)| owner).collect()
    }

    /// The names of the entities at the top of the scene, in order.
    pub(super) fn names(&self) -> Rc<[String]> {
        let names = || IndexSet::<String>::from_iter(self.0.iter().flat_map(|(text, _)| text.names()));
        self.1.get_or_init(|| names().into_iter().collect()).clone()
    }

    /// For each block of each file, a hash of all that any of the files say of [`Layers::entities_in`] it.
    pub(super) fn hashes(&self) -> Vec<Vec<u64>> {
        let of_blocks = |(text, _): &(&SceneText, _)| {
            let pack = Digest::default().bytes(text.file.pack.as_bytes());
            Vec::from_iter(text.hashes().map(|hash| pack.word(hash).0))
        };
        let mut hashes = Vec::from_iter(self.0.iter().map(of_blocks));
        let mut shared = Vec::from_iter(self.0[0].1.scattered.keys().copied());
        for ((text, _), blocks) in self.0.iter().zip(&hashes).skip(1) {
            shared.extend((0..blocks.len()).flat_map(|block| text.owners_in(block)).map(|(_, owner)| owner));
        }
        shared.sort_unstable();
        shared.dedup();
        for owner in shared.into_iter().filter(|owner| *owner != Owner::SCENE) {
            // Only one block has the entity, and the others need no more than to know that.
            let (home, digest) = (self.home(owner), self.digest(owner).0);
            for (layer, (_, index)) in self.0.iter().enumerate() {
                for block in index.runs_of(owner).iter().map(|(block, _)| *block as usize) {
                    let mark = if home == Some((layer, block)) { digest } else { owner.0 };
                    hashes[layer][block] = Digest(hashes[layer][block]).word(mark).0;
                }
            }
        }
        hashes
    }
}

fn merged(mut documents: impl Iterator<Item = Result<Document, Diagnostic>>) -> Result<Document, Diagnostic> {
    let bottom = documents.next().expect("a scene has a file")?;
    documents.try_fold(bottom, |mut merged, above| {
        merged.merge(above?);
        Ok(merged)
    })
}
