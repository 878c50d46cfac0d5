//! The rewriting of scripts: what a wait keeps, what is refused, how waits are matched after an edit, and lint.

#[path = "../common/mod.rs"]
mod common;
mod frames;
mod generate;
mod limits;
mod matching;
mod oracle;
mod warnings;

use tallow::script::rewrite::{Note, Wait, rewrite};

/// The waits of a method with this body, which starts on line 2.
fn waits(body: &str) -> Vec<Wait> {
    rewrite(&format!("function Door:open()\n{body}\nend")).unwrap().tasks.remove(0).waits
}

#[track_caller]
fn assert_refused(source: &str, line: u32, words: &str) {
    let Note { line: found, message } = rewrite(source).map(drop).expect_err("the script should be refused");
    assert!(found == line && message.contains(words) && !message.contains('\n'), "line {found}: {message}");
}
