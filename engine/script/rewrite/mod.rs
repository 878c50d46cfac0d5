//! Rewrites a script's text before Luau compiles it, and outlines its functions so that state can follow them into
//! edited text. Text in, text out, with every line where it was; nothing here knows the rest of the engine.
//!
//! The new text only adds calls of these globals, which the script itself cannot name:
//!
//! | `__tallow_`… | called |
//! |---|---|
//! | `iter(...)` | around the list of a generic `for`, unless that is one call of `ipairs` |
//! | `key(key)` | with what may be a table or a function, before it is used as a key; gives it back |
//! | `any(table)` | for a `next` that is asked only whether the table is empty |
//! | `store(table, key, value)` | for a store in a file that walks tables by `next`; true if it has done the store |
//! | `position(target, value)` | before `target.position` is given what may not be a vector shorter than 1e9 |
//! | `start(name, self, ...)` | first in a task, with its arguments; gives a handle, or nil in the task's thread |
//! | `wait(mark)`, `wait_for(mark, ...)` | for a wait; `mark` is its place in the outline |
//! | `pcall`, `xpcall` | for a `pcall` around a wait |
//! | `handle(result)` | with what a wrapped method gave; gives it back if it is a task's handle |
//! | `scope(closure)` | as the file ends, with a closure that has its file-level locals |
//!
//! A mark is written `if __tallow_never then { LOCALS } else 3`, which makes machine code store the locals that the
//! rest of the function does not read, for an edit that starts to read them.

mod emit;
mod lint;
mod matching;
mod nesting;
mod outline;
mod parse;
mod references;
mod splice;
mod tokens;
mod tree;

use std::borrow::Cow;

pub use matching::{Context, match_contexts};
pub(crate) use outline::{Function, Literal, Variable, match_variables};
pub use outline::{Outline, Wait};
use tokens::Tokens;

/// An error or a warning about one line of a script.
#[derive(Clone, Debug, PartialEq)]
pub struct LineDiagnostic {
    /// Counted from 1.
    pub line: u32,
    /// What is wrong, and how to write it instead.
    pub message: String,
}

/// How a text is run.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Chunk {
    /// A script's file.
    File,
    /// A line of the console, or what `load` was given.
    Text,
    /// What `load` was given along with globals of its own, among which no name is surely the engine's.
    Foreign,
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

/// Gives the text for Luau and its outline, or says why it cannot be run. Its tasks' names start with `prefix`.
pub fn rewrite(source: &str, chunk: Chunk, prefix: &str) -> Result<(String, Outline), LineDiagnostic> {
    on_deep_stack(|| {
        let source = with_line_feeds(source);
        let mut tree = parse::parse(&source)?;
        if chunk == Chunk::Foreign {
            tree.assigned.extend(["wait", "next", "ipairs", "pcall", "xpcall", "type", "vector"]);
        }
        let (text, mut outline) = emit::emit(&tree, chunk, prefix)?;
        (outline.requires, outline.calls) = references::find(&tree);
        outline.aliases =
            tree.aliases.iter().filter(|(_, is_alias)| **is_alias).map(|(name, _)| (*name).to_owned()).collect();
        Ok((text, outline))
    })
}

/// Refuses a script that is too long or too deeply nested. [`rewrite`] does so too; call this before any other
/// parser sees the text, Luau's included.
pub fn check_limits(source: &str) -> Result<(), LineDiagnostic> {
    Tokens::read(&with_line_feeds(source)).map(drop)
}

/// Warnings about all the scripts of a game, each with the index of its file. A file that does not parse has none.
pub fn lint(files: &[&str]) -> Vec<(usize, LineDiagnostic)> {
    let warnings = on_deep_stack(|| {
        let sources: Vec<_> = files.iter().map(|source| with_line_feeds(source)).collect();
        let parsed = sources.iter().enumerate().filter_map(|(file, source)| Some((file, parse::parse(source).ok()?)));
        Ok(lint::lint(&parsed.collect::<Vec<_>>()))
    });
    warnings.unwrap_or_else(|failure| vec![(0, failure)])
}

/// The names of the locals that are in scope at the end of a text. One that ends in `return` or does not parse has none.
pub(crate) fn outermost_locals(source: &str) -> Vec<String> {
    let names = on_deep_stack(|| {
        let (source, mut names) = (with_line_feeds(source), Vec::new());
        let tree = parse::parse(&source)?;
        for statement in &tree.body.statements {
            match &statement.kind {
                tree::Kind::Local { locals, .. } => names.extend(locals.iter().map(|it| tree.locals[*it].name.into())),
                tree::Kind::Return(_) => names.clear(),
                _ => {}
            }
        }
        Ok(names)
    });
    names.unwrap_or_default()
}

/// A carriage return on its own ends a comment for Luau but not for the parser here, which would miss the code after.
pub(super) fn with_line_feeds(source: &str) -> Cow<'_, str> {
    if source.contains('\r') { source.replace("\r\n", "\n").replace('\r', "\n").into() } else { source.into() }
}

/// Parsing recurses, and the caller's stack may be small. Only the pages that get used cost memory.
pub(super) fn on_deep_stack<T: Send>(
    work: impl FnOnce() -> Result<T, LineDiagnostic> + Send,
) -> Result<T, LineDiagnostic> {
    let failure = |cause: &str| LineDiagnostic { line: 1, message: format!("the script could not be read: {cause}") };
    // A browser's one thread is linked with a stack that is deep enough.
    if crate::core::IS_WEB {
        return std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
            .map_err(|_| failure("the parser failed"))?;
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(256 << 20).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| failure(&error.to_string()))?;
        thread.join().map_err(|_| failure("the parser failed"))?
    })
}

/// The quoted strings of a script. One that cannot be read has none.
pub(crate) fn strings(source: &str) -> Vec<&str> {
    Tokens::read(source).map(|tokens| tokens.strings().collect()).unwrap_or_default()
}
