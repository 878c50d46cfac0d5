//! Format 3 of saves and replays, written out again so that a file can be changed beneath its compression and checksum.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tallow::data::{Digest, Entity, Table, Value};
use tallow::game::Start;
use tallow::internal::pack::File;
use tallow::system::Tick;
use xxhash_rust::xxh3::xxh3_64;

pub type Column = Vec<(Entity, Value)>;
pub type Members = BTreeMap<String, Entity>;

#[derive(Clone, Serialize, Deserialize)]
pub struct State {
    pub fingerprint: u64,
    pub spawned: u64,
    pub scene: Option<Entity>,
    pub entities: Vec<Row>,
    pub components: BTreeMap<String, Column>,
    pub declared: BTreeMap<String, (Value, Column)>,
    pub copies: BTreeMap<Entity, Origin>,
    pub tick: u64,
    pub pause: (bool, u64),
    pub random: u64,
    pub baselines: BTreeMap<String, Blueprint>,
    pub persistent_members: BTreeMap<String, Members>,
    pub next_scene: Option<String>,
    pub versions: BTreeMap<String, String>,
    pub lua: Vec<u8>,
    /// By name, what each system saved, and its exact bytes.
    pub systems: BTreeMap<String, (Value, Vec<u8>)>,
    pub seal: String,
}

impl State {
    pub fn system(&mut self, name: &str) -> &mut Value {
        &mut self.systems.entry(name.to_owned()).or_default().0
    }

    pub fn solver(&mut self) -> &mut Vec<u8> {
        &mut self.systems.entry("physics".to_owned()).or_default().1
    }

    /// Gives the solver the seal that a forger would work out for it.
    pub fn seal_solver(&mut self) {
        let State { spawned, scene, entities, components, declared, copies, systems, .. } = &*self;
        let sealed = encode(&(spawned, scene, entities, components, declared, copies, systems));
        self.seal = format!("{} {:016x}", env!("TALLOW_BUILD"), Digest::default().bytes(&sealed).0);
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Row {
    pub entity: Entity,
    pub name: String,
    pub tags: Vec<String>,
    pub parent: Option<Entity>,
    pub persistent: bool,
    pub scripted: bool,
    pub transform: [Value; 3],
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Origin {
    pub source: String,
    pub members: Members,
    pub shelved: BTreeMap<String, [Value; 2]>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Blueprint {
    pub parts: Vec<(String, Table)>,
    /// Inside the copy or outside it, and a name.
    pub links: Vec<(u32, String)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Record {
    Start(Start),
    Pinned(Vec<(String, Vec<File>)>),
    Tick(Tick, Option<u64>),
    /// A pack, and a file of it before and after.
    Reload(Vec<(String, Option<File>, Option<File>)>),
    Console(String),
    State(Box<State>),
    End,
    /// The options, and each pack's store.
    Preferences(Table, BTreeMap<String, Table>, String),
}

const FORMAT: [u8; 4] = 3u32.to_le_bytes();
const HEADER_BYTES: usize = 12;

/// The checksum, then the compressed bytes.
fn seal(plain: &[u8]) -> Vec<u8> {
    let packed = lz4_flex::compress_prepend_size(plain);
    [&(xxh3_64(&packed) ^ xxh3_64(&FORMAT)).to_le_bytes()[..], &packed].concat()
}

fn unseal(sealed: &[u8]) -> Vec<u8> {
    lz4_flex::decompress_size_prepended(&sealed[8..]).unwrap()
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).unwrap()
}

/// The game's name, and its state.
pub fn read_save(file: &[u8]) -> (String, State) {
    postcard::from_bytes(&unseal(&file[HEADER_BYTES..])).unwrap()
}

/// Lua's bytes tell their own format, so those of an older save can stand in one of today's.
pub fn read_save_of_format_1(file: &[u8]) -> (String, State) {
    let (game, head, (tick, pause, random, input), tail) =
        postcard::from_bytes(&unseal(&file[HEADER_BYTES..])).unwrap();
    let (fingerprint, spawned, scene, entities, components, declared, copies) = head;
    let (baselines, persistent_members, next_scene, versions, lua, physics) = tail;
    let systems = [("input", input), ("physics", physics)].map(|(name, data)| (name.to_owned(), (data, Vec::new())));
    let (systems, seal) = (systems.into(), String::new());
    (
        game,
        State {
            fingerprint,
            spawned,
            scene,
            entities,
            components,
            declared,
            copies,
            tick,
            pause,
            random,
            baselines,
            persistent_members,
            next_scene,
            versions,
            lua,
            systems,
            seal,
        },
    )
}

pub fn save_of(plain: &[u8]) -> Vec<u8> {
    [b"TALLOWSV", &FORMAT[..], &seal(plain)].concat()
}

pub fn read_replay(file: &[u8]) -> Vec<Record> {
    let (mut rest, mut records) = (&file[HEADER_BYTES..], Vec::new());
    while let Some((length, after)) = rest.split_first_chunk() {
        let (block, after) = after.split_at(8 + u32::from_le_bytes(*length) as usize);
        records.extend(postcard::from_bytes::<Vec<Record>>(&unseal(block)).unwrap());
        rest = after;
    }
    records
}

/// A replay's start, to which blocks are added.
pub fn replay_header() -> Vec<u8> {
    [b"TALLOWRP", &FORMAT[..]].concat()
}

pub fn block_of(plain: &[u8]) -> Vec<u8> {
    let sealed = seal(plain);
    [&(sealed.len() as u32 - 8).to_le_bytes()[..], &sealed].concat()
}
