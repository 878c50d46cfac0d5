//! Rewrites a script's text before Luau compiles it, so that loops have an order, positions are checked and a
//! waiting task is data. Text in, text out, with every line where it was; nothing here knows the rest of the engine.
//!
//! The rewritten chunk takes five helpers as its arguments, which the script itself cannot see:
//!
//! | helper | called |
//! |---|---|
//! | `iter(...)` | around the list of a generic `for`, unless that is one call of `pairs` or `ipairs` |
//! | `refuse(target, value)` | before `target.position` is given anything but a vector shorter than 1e9 |
//! | `task(index, body, outer)` | when a task's definition runs; `index` counts [`Rewritten::tasks`] from 1 |
//! | `start(task, self, ...)` | in place of a task's body, with what `task` returned and all the arguments |
//! | `items(width, ...)` | by a generic `for` that waits: gives `width` values a round in one array of length `n` |
//!
//! # A task's body
//! `body(frame, at, values)` starts afresh when `at` is 0, with the packed arguments in `values`. Otherwise it goes
//! on after wait number `at`, with that wait's packed results or nil. It returns `n, a, b` to park at wait `n` with
//! those arguments, or `0, results` (packed, or nil) when it is done. All its state is in `frame`:
//!
//! | key | holds |
//! |---|---|
//! | `x`, `x#2` | the local `x`, and a second `x` that shadows it |
//! | `...` | the extra arguments, packed |
//! | `(for i).index`, `.limit`, `.step` | a numeric loop |
//! | `(for k, v).items`, `.index` | a generic loop |
//!
//! At a wait, only the keys in [`Wait::keeps`] mean anything: others are left from blocks that have ended, and
//! should not be saved. A key in `keeps` but not in [`Wait::needs`] is optional. It is there in case an edit starts to
//! read it, and may be dropped when it is not plain data, after which it no longer counts as kept.
//!
//! Past its start, the body writes to the frame only as it parks. So after an error the frame is still that of the
//! wait before, and the task can go on from there once mended.

mod emit;
mod lint;
mod liveness;
mod matching;
mod nesting;
mod parse;
mod references;
mod splice;
mod task;
#[cfg(test)]
mod tests;
mod tokens;
mod tree;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

pub use matching::match_waits;
use tokens::Tokens;

/// An error or a warning about one line of a script.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    /// Counted from 1.
    pub line: u32,
    /// What is wrong, and how to write it instead.
    pub message: String,
}

/// A script as Luau should compile it, and what was found in it.
#[derive(Clone, Debug)]
pub struct Rewritten {
    /// The new source.
    pub text: String,
    /// The file's tasks, in the order written.
    pub tasks: Vec<TaskInfo>,
    /// The name and line of each literal `require("name")` and `extend("name")`.
    pub requires: Vec<(String, u32)>,
    /// Each call of the form `global.name("literal", ...)`.
    pub calls: Vec<LiteralCall>,
}

/// A call that may name a file or an entity, such as `world.spawn("crate")`.
#[derive(Clone, Debug, PartialEq)]
pub struct LiteralCall {
    /// Such as `world.spawn`.
    pub callee: String,
    /// The first argument.
    pub argument: String,
    /// The line on which the call starts.
    pub line: u32,
}

/// A named function that waits.
#[derive(Clone, Debug, PartialEq)]
pub struct TaskInfo {
    /// As written: `Door:open`, `M.run` or `helper`. A second task of the same name is `helper#2`.
    pub name: String,
    /// The line on which the definition starts.
    pub line: u32,
    /// In the order written.
    pub waits: Vec<Wait>,
}

/// One `wait` of a task. Saves hold these, so the meaning of a field must never change.
///
/// The last four fields are for [`match_waits`]. Each is a few words of the source, without punctuation or comments.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wait {
    /// The line of the word `wait`.
    pub line: u32,
    /// Whether it is written `wait()`, which tells it from a wait for a value that turned out nil.
    pub bare: bool,
    /// The keys of the frame that are valid here.
    pub keeps: Vec<String>,
    /// Those of `keeps` that the rest of the task can read.
    pub needs: Vec<String>,
    /// The statement that waits.
    pub statement: String,
    /// The end of the code since the wait before.
    pub before: String,
    /// The start of the code up to the next wait.
    pub after: String,
    /// The heads of the blocks around it.
    pub within: String,
}

/// Rewrites one script, or says why it cannot be run.
pub fn rewrite(source: &str) -> Result<Rewritten, Note> {
    on_deep_stack(|| {
        let source = with_line_feeds(source);
        let tree = parse::parse(&source)?;
        let (text, tasks) = emit::emit(&tree)?;
        let (requires, calls) = references::find(&tree);
        Ok(Rewritten { text, tasks, requires, calls })
    })
}

/// Refuses a script that is too long or too deeply nested. [`rewrite`] does so too; call this before any other
/// parser sees the text, Luau's included.
pub fn check_limits(source: &str) -> Result<(), Note> {
    Tokens::read(&with_line_feeds(source)).map(drop)
}

/// Warnings about all the scripts of a game, each with the index of its file. A file that does not parse has none.
pub fn lint(files: &[&str]) -> Vec<(usize, Note)> {
    let warnings = on_deep_stack(|| {
        let sources: Vec<_> = files.iter().map(|source| with_line_feeds(source)).collect();
        let parsed = sources.iter().enumerate().filter_map(|(file, source)| Some((file, parse::parse(source).ok()?)));
        Ok(lint::lint(&parsed.collect::<Vec<_>>()))
    });
    warnings.unwrap_or_else(|failure| vec![(0, failure)])
}

/// A carriage return on its own ends a comment for Luau but not for the parser here, which would miss the code after.
fn with_line_feeds(source: &str) -> Cow<'_, str> {
    if source.contains('\r') { source.replace("\r\n", "\n").replace('\r', "\n").into() } else { source.into() }
}

/// Parsing recurses, and the caller's stack may be small. Only the pages that get used cost memory.
fn on_deep_stack<T: Send>(work: impl FnOnce() -> Result<T, Note> + Send) -> Result<T, Note> {
    let failure = |cause: &str| Note { line: 1, message: format!("the script could not be read: {cause}") };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(256 << 20).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| failure(&error.to_string()))?;
        thread.join().map_err(|_| failure("the parser failed"))?
    })
}
