//! One walk through a script's syntax, which gives each expression a type. It knows what the walk before it found.

mod calls;
mod expressions;
mod functions;
mod names;
mod statements;
mod values;
mod variables;

use full_moon::ast::Ast;
use full_moon::ast::luau::TypeInfo;
use full_moon::node::Node;
use full_moon::tokenizer::TokenReference;

use super::members::Context;
use super::survey::{Finding, Survey, Variable};
use super::types::{Role, ScriptId, Span, Type};
use crate::core::data::Severity;
use functions::Frame;

/// Bytes of an expression that a message quotes.
const MAX_QUOTED: usize = 60;

/// What is done with a value.
#[derive(Clone, Copy, PartialEq)]
enum Usage {
    /// It is a condition, is compared with nil, or has its type asked.
    Tested,
    /// Nil would throw.
    Needed,
    /// It is indexed or called, for which it is needed too.
    Indexed,
    Other,
}

impl Usage {
    fn needs_value(self) -> bool {
        matches!(self, Usage::Needed | Usage::Indexed)
    }
}

/// A member's name, where it is written.
struct Site {
    name: String,
    span: Span,
    /// Where the expression that it ends starts.
    start: usize,
}

struct Walker<'a> {
    context: Context<'a>,
    script: ScriptId,
    text: &'a str,
    line_feeds: Vec<usize>,
    earlier: &'a Survey,
    found: Survey,
    /// The locals in scope, innermost last, each with the byte that declares it.
    scope: Vec<(&'a str, usize, Type)>,
    /// The functions that the walk is in.
    frames: Vec<Frame>,
    /// How many of those a `pcall` calls, where going wrong may be the point.
    protected: usize,
    /// The names that the statement has so far needed of entities.
    needed: Vec<String>,
}

pub(super) fn survey(context: Context, script: ScriptId, text: &str, tree: &Ast, earlier: &Survey) -> Survey {
    let line_feeds = text.match_indices('\n').map(|(at, _)| at).collect();
    let (found, scope, frames, protected, needed) = Default::default();
    let mut walker = Walker { context, script, text, line_feeds, earlier, found, scope, frames, protected, needed };
    walker.block(tree.nodes());
    walker.found.findings.sort_by_key(|finding| finding.at);
    walker.found
}

fn span(token: &TokenReference) -> Span {
    token.token().start_position().bytes()..token.token().end_position().bytes()
}

fn start(node: &impl Node) -> usize {
    node.tokens().next().map_or(0, |token| span(token).start)
}

/// A type as it is written, without spaces.
fn annotation(of: &TypeInfo) -> String {
    let mut tokens = Vec::from_iter(of.tokens());
    // full_moon gives both brackets of a pair before what is between them.
    tokens.sort_by_key(|token| span(token).start);
    tokens.into_iter().map(|token| token.token().to_string()).collect()
}

impl<'a> Walker<'a> {
    fn word(&self, token: &TokenReference) -> &'a str {
        &self.text[span(token)]
    }

    fn site(&self, token: &TokenReference, start: usize) -> Site {
        Site { name: self.word(token).to_owned(), span: span(token), start }
    }

    /// The type of the table that the script returns.
    fn own_table(&self) -> Option<Type> {
        self.context.project.scripts[self.script].table.map(|table| Type::Table(table, Role::Own))
    }

    fn own_table_in(&self, variable: &Variable) -> Option<Type> {
        self.own_table().filter(|_| self.earlier.returned.as_ref() == Some(variable))
    }

    fn is_behaviour(&self) -> bool {
        self.context.relations(Some(self.script)).is_some()
    }

    /// The expression that ends at a site, in backticks.
    fn quote(&self, site: &Site) -> String {
        let whole = &self.text[site.start..site.span.end];
        let is_whole = whole.ends_with(&site.name) && whole.len() <= MAX_QUOTED && !whole.contains('\n');
        format!("`{}`", if is_whole { whole } else { &site.name })
    }

    /// Reports a misspelling, which is one in any script.
    fn report(&mut self, at: usize, severity: Severity, message: String) {
        if self.protected == 0 && self.found.findings.last().is_none_or(|last| last.at != at) {
            self.found.findings.push(Finding { at, severity, message });
        }
    }

    /// Reports any other doubt, unless the script is a library that was written for any Lua.
    fn warn(&mut self, at: usize, message: String) {
        if self.is_for_engine() {
            self.report(at, Severity::Warning, message);
        }
    }

    fn is_for_engine(&self) -> bool {
        self.earlier.uses_engine || self.is_behaviour()
    }
}
