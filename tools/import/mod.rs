//! `tallow import`.

use std::error::Error;
use std::path::{Path, PathBuf};

pub fn run(_files: &[PathBuf], _into: &Path) -> Result<bool, Box<dyn Error>> {
    Err("no format can be imported yet".into())
}
