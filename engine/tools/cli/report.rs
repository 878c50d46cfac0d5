//! The commands that look at a pack and print what they find.

use std::io::{Write, stdout};
use std::rc::Rc;

use super::CommandResult;
use crate::app::game::{self, Entry};
use crate::core::pack::Layout;
use crate::core::state::Registry;

pub(crate) fn check(registry: &Rc<Registry>, layout: &Layout) -> CommandResult {
    let (checked, mut out) = (game::check(registry, layout)?, stdout());
    let packs: Vec<String> = checked.packs.iter().map(|(name, version)| format!("{name} {version}")).collect();
    writeln!(out, "load order: {}", packs.join(", "))?;
    checked.changes.iter().try_for_each(|change| writeln!(out, "{change}"))?;
    checked.diagnostics.iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
    let errors = checked.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    writeln!(out, "errors: {errors}, warnings: {}", checked.diagnostics.len() - errors)?;
    Ok(errors == 0)
}

pub(crate) fn test(registry: &Rc<Registry>, layout: &Layout, options: &game::TestOptions) -> CommandResult {
    let (mut passed, mut failed) = (0, 0);
    game::run_tests(registry, layout, options, |outcome| {
        *(if outcome.passed { &mut passed } else { &mut failed }) += 1;
        _ = writeln!(stdout(), "{} {}", if outcome.passed { "ok    " } else { "FAILED" }, outcome.name);
        for entry in outcome.log {
            match entry {
                Entry::Printed(line) => _ = writeln!(stdout(), "{line}"),
                Entry::Diagnostic(diagnostic) => eprintln!("{diagnostic}"),
                Entry::Note(_) => {}
            }
        }
    })?;
    writeln!(stdout(), "{passed} passed, {failed} failed")?;
    Ok(failed == 0)
}

pub(crate) fn types(registry: &Registry) -> CommandResult {
    stdout().write_all(crate::script::type_definitions(registry).as_bytes())?;
    Ok(true)
}
