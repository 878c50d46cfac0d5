//! The commands that look at a pack and print what they find.

use std::io::{Write, stdout};

use tallow::game::{self, Entry};
use tallow::pack::Layout;

use crate::Done;

pub fn check(layout: &Layout) -> Done {
    let (checked, mut out) = (game::check(layout)?, stdout());
    let packs: Vec<String> = checked.packs.iter().map(|(name, version)| format!("{name} {version}")).collect();
    writeln!(out, "load order: {}", packs.join(", "))?;
    checked.changes.iter().try_for_each(|change| writeln!(out, "{change}"))?;
    checked.problems.iter().for_each(|problem| eprintln!("{problem}"));
    let errors = checked.problems.iter().filter(|problem| problem.is_error()).count();
    writeln!(out, "errors: {errors}, warnings: {}", checked.problems.len() - errors)?;
    Ok(errors == 0)
}

pub fn test(layout: &Layout, options: &game::TestOptions) -> Done {
    let (mut passed, mut failed) = (0, 0);
    game::run_tests(layout, options, |outcome| {
        *(if outcome.passed { &mut passed } else { &mut failed }) += 1;
        _ = writeln!(stdout(), "{} {}", if outcome.passed { "ok    " } else { "FAILED" }, outcome.name);
        for entry in outcome.log {
            match entry {
                Entry::Printed(line) => _ = writeln!(stdout(), "{line}"),
                Entry::Problem(problem) => eprintln!("{problem}"),
                Entry::Note(_) => {}
            }
        }
    })?;
    writeln!(stdout(), "{passed} passed, {failed} failed")?;
    Ok(failed == 0)
}

pub fn types() -> Done {
    stdout().write_all(tallow::script::type_definitions().as_bytes())?;
    Ok(true)
}
