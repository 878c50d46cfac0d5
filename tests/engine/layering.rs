//! Each library stays in the folders that own it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::in_repository;

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

#[test]
fn lua_physics_and_the_gpu_each_stay_in_their_folders() {
    let owners: [(&str, &[&str]); 3] =
        [("mlua::", &["script"]), ("rapier3d::", &["physics"]), ("miniquad::", &["render", "window", "editor"])];
    let engine = in_repository("engine");
    for (library, folders) in owners {
        let uses = |path: &PathBuf| fs::read_to_string(path).unwrap().contains(library);
        let (inside, outside): (Vec<_>, Vec<_>) = (sources(&engine).into_iter().filter(uses))
            .partition(|path| folders.iter().any(|folder| path.starts_with(engine.join(folder))));
        assert!(!inside.is_empty() && outside.is_empty(), "{library} is used in {outside:?}");
    }
}
