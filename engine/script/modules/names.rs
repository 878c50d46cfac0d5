//! Which script a `require` means.

use crate::core::data::DataError;
use crate::core::pack::{clean_path, path_key};

/// The engine's own that `require` gives, unless a script has the name.
pub(crate) const LIBRARIES: [&str; 11] =
    ["bit32", "buffer", "coroutine", "debug", "io", "math", "os", "string", "table", "utf8", "vector"];

/// "./door", "AI\Patrol.lua" and "ai.patrol" are all names that people write, and "ai" finds `ai/init.lua`. A name
/// that is not at the top of `scripts/` is looked for in the folders around the script `from`, so that a library can
/// lie anywhere.
pub(crate) fn normal_name(from: &str, typed: &str, exists: impl Fn(&str) -> bool) -> Result<String, DataError> {
    let folder = from.rsplit_once('/').filter(|_| !from.contains('@')).map_or("", |(folder, _)| folder);
    let name = path_key(&clean_path(if typed.starts_with('.') { folder } else { "" }, typed)?);
    let name = name.strip_suffix(".lua").or(name.strip_suffix(".luau")).unwrap_or(&name);
    let name = name.strip_prefix("scripts/").unwrap_or(name).replace('.', "/");
    let around =
        from.match_indices('/').map(|(end, _)| &from[..=end]).filter(|_| !folder.is_empty() && !typed.starts_with('.'));
    let mut places =
        [""].into_iter().chain(around).flat_map(|folder| ["", "/init"].map(|end| format!("{folder}{name}{end}")));
    Ok(places.find(|place| exists(place)).unwrap_or_else(|| name.clone()))
}
