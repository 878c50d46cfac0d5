//! The tiles that scripts have set, in chunks. They lie over the map's file, so an edit of that still shows elsewhere.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::IVec2;

use crate::core::data::{Data, DataError, Digest, Entity, Rule, Value};
use crate::core::state::{SavedSystem, State, SystemState};

/// The cells along each side of a chunk.
pub(super) const SIDE: i32 = 32;
const CELLS: usize = (SIDE * SIDE) as usize;
/// How many cells from a map's corner a tile may be set.
pub(super) const FARTHEST: i32 = 1 << 16;
/// In all maps and layers together. That is 16 million tiles, in 64 MB.
pub(super) const MAX_CHUNKS: usize = 16_384;
/// The most of those that one mod may begin.
pub(super) const MOD_CHUNKS: usize = 4096;
/// In place of a tile, where the file's holds.
const UNSET: u32 = u32::MAX;

/// A chunk's column and row.
pub(super) type ChunkKey = [i32; 2];

pub(super) fn chunk_of(cell: IVec2) -> ChunkKey {
    cell.div_euclid(IVec2::splat(SIDE)).into()
}

pub(super) fn cells_of(chunk: ChunkKey) -> impl Iterator<Item = IVec2> {
    (0..SIDE * SIDE).map(move |index| IVec2::from(chunk) * SIDE + IVec2::new(index % SIDE, index / SIDE))
}

fn index_of(cell: IVec2) -> usize {
    (cell.y.rem_euclid(SIDE) * SIDE + cell.x.rem_euclid(SIDE)) as usize
}

#[derive(Clone)]
pub(super) struct Chunk {
    /// Shared with the history until one is set.
    tiles: Rc<[u32; CELLS]>,
    /// The mod that set its first tile, if the game did not.
    owner: Option<Arc<str>>,
    /// As a save has it, and its hash. Kept until a tile changes.
    packed: OnceCell<Rc<str>>,
    hash: OnceCell<u64>,
}

impl Chunk {
    fn of(tiles: [u32; CELLS]) -> Chunk {
        Chunk { tiles: Rc::new(tiles), owner: None, packed: OnceCell::new(), hash: OnceCell::new() }
    }

    pub(super) fn get(&self, cell: IVec2) -> Option<u32> {
        Some(self.tiles[index_of(cell)]).filter(|tile| *tile != UNSET)
    }

    fn bytes(&self) -> [[u8; 4]; CELLS] {
        self.tiles.map(u32::to_le_bytes)
    }

    pub(super) fn hash(&self) -> u64 {
        *self.hash.get_or_init(|| xxhash_rust::xxh3::xxh3_64(self.bytes().as_flattened()))
    }

    fn packed(&self) -> String {
        let pack = || BASE64_STANDARD.encode(lz4_flex::compress(self.bytes().as_flattened())).into();
        self.packed.get_or_init(pack).to_string()
    }

    fn unpack(text: &str) -> Option<Chunk> {
        let mut bytes = [[0; 4]; CELLS];
        let length = lz4_flex::decompress_into(&BASE64_STANDARD.decode(text).ok()?, bytes.as_flattened_mut()).ok()?;
        (length == 4 * CELLS).then(|| Chunk::of(bytes.map(u32::from_le_bytes)))
    }
}

pub(super) type Chunks = BTreeMap<ChunkKey, Chunk>;

/// What scripts have done to one entity's map.
#[derive(Clone, Default)]
pub(crate) struct MapEdits {
    /// By the layer's path.
    pub(super) layers: BTreeMap<String, Chunks>,
    /// The columns and rows up to the last cell that was set.
    pub(super) extent: IVec2,
    /// The children that have each chunk's body, and its one-way body.
    pub(super) bodies: BTreeMap<(ChunkKey, bool), Entity>,
    /// How many parts those have together.
    pub(super) parts: usize,
    /// The map's `tiles_fingerprint` when those were built; 0 before.
    pub(super) fingerprint: u32,
    /// The chunks whose bodies are yet to follow. None is left when a step ends.
    pub(super) stale: BTreeSet<ChunkKey>,
}

impl MapEdits {
    /// The mod that a chunk's bodies are charged to: none, if the game has set tiles there on any layer.
    pub(super) fn owner_of(&self, chunk: ChunkKey) -> Option<Arc<str>> {
        self.layers.values().filter_map(|chunks| chunks.get(&chunk)).map(|chunk| &chunk.owner).min()?.clone()
    }

    /// With `None`, the file's tile holds again.
    pub(super) fn set(&mut self, layer: &str, cell: IVec2, tile: Option<u32>, by: &Option<Arc<str>>) {
        if !self.layers.contains_key(layer) {
            self.layers.insert(layer.to_owned(), Chunks::new());
        }
        let (Some(chunks), key) = (self.layers.get_mut(layer), chunk_of(cell)) else { return };
        if chunks.get(&key).and_then(|chunk| chunk.get(cell)) == tile {
            return;
        }
        let chunk = chunks.entry(key).or_insert_with(|| Chunk { owner: by.clone(), ..Chunk::of([UNSET; CELLS]) });
        Rc::make_mut(&mut chunk.tiles)[index_of(cell)] = tile.unwrap_or(UNSET);
        (chunk.packed, chunk.hash) = Default::default();
        self.stale.insert(key);
        self.extent = self.extent.max(cell + 1);
    }
}

/// By entity and the name of its map. An entity keeps those of a map that an edit of a file took away.
#[derive(Clone, Default)]
pub(crate) struct TileEdits(pub(super) BTreeMap<Entity, BTreeMap<String, MapEdits>>);

impl TileEdits {
    pub(crate) fn of(&self, holder: Entity, map: &str) -> Option<&MapEdits> {
        self.0.get(&holder)?.get(map)
    }

    fn all(&self) -> impl Iterator<Item = (Entity, &String, &MapEdits)> {
        self.0.iter().flat_map(|(holder, maps)| maps.iter().map(|(map, edits)| (*holder, map, edits)))
    }

    pub(super) fn chunk_count(&self) -> usize {
        self.all().flat_map(|(.., edits)| edits.layers.values()).map(Chunks::len).sum()
    }

    pub(super) fn chunks_begun_by(&self, pack: &str) -> usize {
        let chunks = self.all().flat_map(|(.., edits)| edits.layers.values()).flat_map(Chunks::values);
        chunks.filter(|chunk| chunk.owner.as_deref() == Some(pack)).count()
    }
}

const REACH: std::ops::RangeInclusive<i32> = -(1 << 22)..=1 << 22;

crate::record! {
    struct SavedChunk {
        at: [i32; 2] = [0; 2] => REACH,
        /// Base64 of LZ4 of four bytes for each cell, by rows.
        tiles: String = String::new(),
        owner: Option<String> = None,
    }
}

crate::record! {
    struct SavedBody {
        at: [i32; 2] = [0; 2] => REACH,
        one_way: bool = false,
        entity: Option<Entity> = None,
    }
}

crate::record! {
    struct SavedEdits {
        holder: Option<Entity> = None,
        map: String = String::new(),
        layers: BTreeMap<String, Vec<SavedChunk>> = BTreeMap::new(),
        extent: [i32; 2] = [0; 2] => 0..=FARTHEST + 1,
        bodies: Vec<SavedBody> = Vec::new() => Rule::AtMost(1 << 22),
        fingerprint: u32 = 0,
    }
}

impl SystemState for TileEdits {
    const NAME: &'static str = "tiles";

    fn copy(&self) -> Option<TileEdits> {
        Some(self.clone())
    }

    fn heap_bytes(&self, earlier: Option<&TileEdits>) -> usize {
        let layers = self.all().flat_map(|(holder, map, edits)| {
            let earlier = earlier.and_then(|earlier| earlier.0.get(&holder)?.get(map));
            edits.layers.iter().map(move |(layer, chunks)| (chunks, earlier.and_then(|it| it.layers.get(layer))))
        });
        let sizes = layers.flat_map(|(chunks, earlier)| {
            chunks.iter().map(move |(key, chunk)| {
                let is_shared =
                    earlier.and_then(|it| it.get(key)).is_some_and(|it| Rc::ptr_eq(&it.tiles, &chunk.tiles));
                size_of::<Chunk>() + if is_shared { 0 } else { size_of_val(&*chunk.tiles) }
            })
        });
        sizes.sum()
    }

    fn save(&self) -> Value {
        let save = |(holder, map, edits): (Entity, &String, &MapEdits)| {
            let chunk = |(&at, it): (&ChunkKey, &Chunk)| SavedChunk {
                at,
                tiles: it.packed(),
                owner: it.owner.as_deref().map(Into::into),
            };
            let chunks = |chunks: &Chunks| chunks.iter().map(chunk).collect();
            let body = |(&(at, one_way), entity): (_, &Entity)| SavedBody { at, one_way, entity: Some(*entity) };
            SavedEdits {
                holder: Some(holder),
                map: map.clone(),
                layers: edits.layers.iter().map(|(layer, it)| (layer.clone(), chunks(it))).collect(),
                extent: edits.extent.into(),
                bodies: edits.bodies.iter().map(body).collect(),
                fingerprint: edits.fingerprint,
            }
        };
        Vec::from_iter(self.all().map(save)).to_value()
    }

    fn restore(state: &mut State, saved: &SavedSystem) -> Result<(), DataError> {
        let (mut restored, mut room) = (TileEdits::default(), 0..MAX_CHUNKS);
        for saved in Vec::<SavedEdits>::from_value(saved.data)? {
            let damaged = || DataError::new("a map's tiles are damaged");
            let edits =
                restored.0.entry(saved.holder.ok_or_else(damaged)?).or_default().entry(saved.map.clone()).or_default();
            for (layer, chunks) in saved.layers {
                let chunks = chunks.iter().map(|it| {
                    room.next()
                        .and(Chunk::unpack(&it.tiles))
                        .map(|chunk| (it.at, Chunk { owner: it.owner.as_deref().map(Into::into), ..chunk }))
                });
                edits.layers.insert(layer, chunks.collect::<Option<_>>().ok_or_else(damaged)?);
            }
            let bodies = saved.bodies.iter().filter_map(|it| Some(((it.at, it.one_way), it.entity?)));
            edits.bodies = bodies.filter(|(_, body)| Some(*body) != state.world.scene()).collect();
            (edits.extent, edits.fingerprint) = (saved.extent.into(), saved.fingerprint);
            super::bodies::restore(state, &saved.map, edits);
        }
        *state.systems.get_mut() = restored;
        Ok(())
    }

    fn hash(&self, digest: Digest) -> Digest {
        let layers = self.all().flat_map(|(holder, _, edits)| edits.layers.iter().map(move |layer| (holder, layer)));
        layers.fold(digest, |digest, (holder, (layer, chunks))| {
            let digest = digest.word(holder.0).bytes(layer.as_bytes());
            chunks
                .iter()
                .fold(digest, |digest, ([x, y], chunk)| digest.word(*x as u64).word(*y as u64).word(chunk.hash()))
        })
    }
}
