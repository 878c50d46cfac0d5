//! Infers the types in scripts, and finds the misspelt names and the values of the wrong type.
//!
//! What exists comes from the loaded game: the registry, the components, and the tables that the scripts' top levels
//! built (`project`). `walk` goes through each script's syntax with that, and notes the names that it uses (`survey`).
//! A script may put any name on an entity, so a name is judged by what all the scripts do with it (`knowledge`).
//! Whatever cannot be known is `Type::Unknown`, of which nothing is ever said.

mod annotate;
mod api;
mod knowledge;
mod luau;
mod members;
mod project;
mod query;
mod spelling;
mod survey;
mod types;
mod walk;

use full_moon::LuaVersion;
use full_moon::ast::Ast;

pub(crate) use query::{Description, finish_name};

use super::Code;
use super::rewrite::{self, on_deep_stack};
use crate::core::content::Library;
use crate::core::data::{Diagnostic, Location};
use crate::core::pack::{Sources, Stack};
use crate::core::state::Registry;
use knowledge::Knowledge;
use members::Context;
use project::Project;
use survey::Survey;

/// The first walk finds the variables, the second the names and signatures, and the third judges by them.
const WALKS: usize = 3;

/// Of errors, and of warnings. The assets keep only so many, and those of other checks must not be crowded out.
const MAX_DIAGNOSTICS: usize = 400;

/// The types of one version of a game and its mods.
pub(crate) struct Analysis {
    project: Project,
    knowledge: Knowledge,
}

impl Analysis {
    pub(crate) fn new(registry: &Registry, stack: &Stack, library: &Library, code: &Code) -> Analysis {
        let project = Project::new(registry, stack, library, code);
        let knowledge = on_deep_stack(|| {
            let trees = Vec::from_iter(project.scripts.iter().map(|script| parse(&script.text)));
            Ok((0..WALKS).fold(Knowledge::empty(&project), |earlier, _| {
                let context = Context { project: &project, knowledge: &earlier };
                let surveys = trees.iter().enumerate().map(|(script, tree)| match tree {
                    Some(tree) => {
                        walk::survey(context, script, &project.scripts[script].text, tree, &earlier.surveys[script])
                    }
                    None => Survey::default(),
                });
                Knowledge::new(&project, surveys.collect())
            }))
        });
        Analysis { knowledge: knowledge.unwrap_or_else(|_| Knowledge::empty(&project)), project }
    }

    /// A test may go wrong on purpose, and a game cannot change the standard pack, so neither has any.
    pub(crate) fn diagnostics(&self) -> Vec<Diagnostic> {
        let scripts = self.project.scripts.iter().zip(&self.knowledge.surveys);
        let judged = scripts.filter(|(it, _)| !it.is_test() && !it.is_unchecked() && it.pack != Sources::STANDARD);
        let diagnostics = judged.flat_map(|(script, survey)| {
            survey.findings.iter().map(|finding| Diagnostic {
                severity: finding.severity,
                ..Diagnostic::warning(&finding.message).at(script.location(finding.at))
            })
        });
        let mut counts = [0; 2];
        let has_room = |diagnostic: &Diagnostic| {
            let count = &mut counts[usize::from(diagnostic.is_error())];
            *count += 1;
            *count <= MAX_DIAGNOSTICS
        };
        diagnostics.filter(has_room).collect()
    }

    fn context(&self) -> Context<'_> {
        Context { project: &self.project, knowledge: &self.knowledge }
    }

    fn location(&self, (script, at): types::Place) -> Location {
        self.project.scripts[script].location(at)
    }
}

/// This recurses, so it needs [`on_deep_stack`].
fn parse(text: &str) -> Option<Ast> {
    rewrite::check_limits(text).ok()?;
    full_moon::parse_fallible(text, LuaVersion::luau()).into_result().ok()
}
