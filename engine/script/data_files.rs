//! `game.read`, which alone among the engine's functions also works while a script's top level runs. The scripts then
//! reload when a file that they read does.

use std::collections::BTreeMap;
use std::rc::Rc;

use mlua::Lua;

use super::host::{Host, lua_error};
use super::values;
use crate::core::asset::{AssetType, Assets, Ref};
use crate::core::content::DataFile;
use crate::core::data::{Data, Digest, Value};
use crate::core::state::Api;

pub(super) const READ: &str = "game.read";

/// The hash of each file as it was read, by its name. `None` for one that could not be.
#[derive(Default)]
pub(super) struct Reads(BTreeMap<String, Option<u64>>);

impl Reads {
    pub(super) fn are_current(&self, assets: &Assets) -> bool {
        self.0.iter().all(|(name, hash)| DataFile::read(assets, name).ok().map(|file| file.hash) == *hash)
    }

    /// Of those that are there.
    pub(super) fn paths(&self, assets: &Assets) -> Vec<String> {
        self.0.keys().filter_map(|name| assets.find(&AssetType::of::<DataFile>(), name).ok()).collect()
    }
}

/// What the top levels read from, and what they have read.
pub(super) struct Loading {
    pub assets: Rc<Assets>,
    pub reads: Reads,
    /// One for each read, in order.
    pub hashes: Vec<u64>,
}

pub(super) fn bind(api: &mut Api) {
    let doc = "A copy of a JSON, TOML, CSV or text file, by its path with the extension. It may stand at a file's top.";
    api.function(READ, doc, ["path"], |state, (path,): (Ref<DataFile>,)| {
        DataFile::read(&state.assets, path.name()).map(|file| file.value.clone())
    });
}

/// Takes the place of the binding's own call, which has only the files that are in play.
pub(super) fn read(lua: &Lua, host: &Host, path: &Value) -> mlua::Result<mlua::Value> {
    let path = Ref::<DataFile>::from_value(path).map_err(|error| lua_error(format!("{READ}: {}", error.at("path"))))?;
    let name = path.name().to_owned();
    let file = match &mut *host.data_files.borrow_mut() {
        Some(Loading { assets, reads, hashes }) => {
            let file = DataFile::read(assets, &name);
            let hash = file.as_ref().ok().map(|file| file.hash);
            hashes.extend(hash);
            reads.0.insert(name, hash);
            file
        }
        // This may be the top level of a script that is first required in play.
        None => DataFile::read(&host.state.borrow().assets, &name)
            .inspect(|file| _ = host.code.borrow().reads.borrow_mut().0.insert(name, Some(file.hash))),
    };
    values::to_lua(lua, host, &file.map_err(|error| lua_error(format!("{READ}: {error}")))?.value)
}

/// How many reads the top levels have made so far.
pub(super) fn count(host: &Host) -> usize {
    host.data_files.borrow().as_ref().map_or(0, |loading| loading.hashes.len())
}

/// Adds what was read after the first `count` reads.
pub(super) fn digest_since(host: &Host, count: usize, digest: Digest) -> Digest {
    let loading = host.data_files.borrow();
    loading.iter().flat_map(|loading| loading.hashes.iter().skip(count)).fold(digest, |digest, hash| digest.word(*hash))
}
