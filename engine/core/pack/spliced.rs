//! An edited file as pieces of its earlier versions, so that a history of edits holds no copy of it for each.

use std::ops::Range;
use std::sync::{Arc, Weak};

use super::file::Contents;
use super::{Bytes, File, Sources};

/// A smaller file is not worth the pieces.
const MIN_SIZE: u64 = 4 << 10;
/// A file that would have more begins afresh.
const MAX_PIECES: usize = 128;

type Piece = (Bytes, Range<usize>);

pub(super) struct Spliced {
    pieces: Vec<Piece>,
    /// All of it in one piece, for as long as something else has that.
    whole: Weak<Vec<u8>>,
    pub size: u64,
    pub hash: u64,
}

impl Spliced {
    pub(super) fn read(&self) -> Bytes {
        let joined = || Vec::from_iter(self.pieces.iter().map(|(bytes, range)| &bytes[range.clone()])).concat();
        Bytes(self.whole.upgrade().unwrap_or_else(|| Arc::new(joined())))
    }
}

/// About how many bytes two texts have in common at their start, and never more.
pub(crate) fn common_start(own: &[u8], other: &[u8]) -> usize {
    own.chunks(256).zip(other.chunks(256)).take_while(|(own, other)| other.starts_with(own)).map(|it| it.0.len()).sum()
}

/// The same for their end.
pub(crate) fn common_end(own: &[u8], other: &[u8]) -> usize {
    own.rchunks(256).zip(other.rchunks(256)).take_while(|(own, other)| other.ends_with(own)).map(|it| it.0.len()).sum()
}

/// `new` as what it has in common with `old` at either end, and a copy of the rest. `None` if that saves little.
fn splice(old: &[Piece], new: &[u8]) -> Option<Vec<Piece>> {
    let (mut start, mut end, mut rest) = (Vec::new(), Vec::new(), new);
    for (bytes, range) in old {
        let length = common_start(&bytes[range.clone()], rest);
        start.push((bytes.clone(), range.start..range.start + length));
        rest = &rest[length..];
        if length < range.len() {
            break;
        }
    }
    for (bytes, range) in old.iter().rev() {
        let length = common_end(&bytes[range.clone()], rest);
        end.push((bytes.clone(), range.end - length..range.end));
        rest = &rest[..rest.len() - length];
        if length < range.len() {
            break;
        }
    }
    (rest.len() < new.len() / 2 && start.len() + end.len() < MAX_PIECES).then(|| {
        let middle = (Bytes(Arc::new(rest.to_vec())), 0..rest.len());
        start.into_iter().chain([middle]).chain(end.into_iter().rev()).filter(|(_, range)| !range.is_empty()).collect()
    })
}

impl File {
    /// The same, in the memory of `earlier` as far as they agree. `None` if it is best left as it is.
    fn sharing(&self, earlier: &File) -> Option<File> {
        let (Contents::InMemory(new, hash), true) = (&self.contents, self.size() >= MIN_SIZE) else { return None };
        let pieces = match &earlier.contents {
            Contents::InMemory(old, _) if Arc::ptr_eq(&old.0, &new.0) => return None,
            Contents::Stored(_) | Contents::Patch(_) => return None,
            _ if self == earlier => return Some(earlier.clone()),
            Contents::InMemory(old, _) => splice(&[(old.clone(), 0..old.len())], new)?,
            Contents::Spliced(old) => splice(&old.pieces, new)?,
        };
        let spliced = Spliced { pieces, whole: Arc::downgrade(&new.0), size: self.size(), hash: *hash };
        Some(File { path: self.path.clone(), contents: Contents::Spliced(Arc::new(spliced)) })
    }
}

impl Sources {
    /// Lets each file share the memory of its version in `earlier`.
    pub(crate) fn share_with(&mut self, earlier: &Sources) {
        for (place, files) in &mut self.0 {
            let Some(old) = earlier.0.get(place).filter(|old| !Arc::ptr_eq(old, files)) else { continue };
            let shared = files.iter().filter_map(|(path, file)| Some((path.clone(), file.sharing(old.get(path)?)?)));
            Vec::from_iter(shared).into_iter().for_each(|(path, file)| _ = Arc::make_mut(files).insert(path, file));
        }
    }
}
