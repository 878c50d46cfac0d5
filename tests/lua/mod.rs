//! Ordinary Lua: what the rewriter makes of it, and how its state survives saves, rewinding and edits.

mod disturb;
mod edits;
mod generate;
mod kernel_arithmetic;
mod kernels;
mod libraries;
mod limits;
mod loading;
mod matching;
mod oracle;
mod order;
mod outline;
mod state;
mod warnings;

use tallow::internal::rewrite::{Chunk, LineDiagnostic, Outline, Wait};

fn rewrite(source: &str) -> Result<(String, Outline), LineDiagnostic> {
    tallow::internal::rewrite::rewrite(source, Chunk::File, "game:door")
}

/// The waits of a method with this body, which starts on line 2.
fn waits(body: &str) -> Vec<Wait> {
    rewrite(&format!("function Door:open()\n{body}\nend")).unwrap().1.functions.remove(1).waits
}

#[track_caller]
fn assert_refused(source: &str, line: u32, words: &str) {
    let LineDiagnostic { line: found, message } = rewrite(source).map(drop).expect_err("the script should be refused");
    assert!(found == line && message.contains(words) && !message.contains('\n'), "line {found}: {message}");
}
