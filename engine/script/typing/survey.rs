//! What one walk through one script finds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::types::{ScriptId, Signature, Span, TableId, Type};
use crate::core::data::Severity;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Variable {
    /// By the byte at which it is declared.
    Local(usize),
    Global(String),
}

/// The names that are used on some kind of table.
#[derive(Default)]
pub(super) struct Names {
    pub read: BTreeSet<String>,
    pub written: BTreeSet<String>,
    /// Something is written under a key that only running would tell.
    pub has_computed_write: bool,
}

pub(super) struct Finding {
    pub at: usize,
    pub severity: Severity,
    pub message: String,
}

/// A change of the text, by which Luau's own analyser comes to know a type.
pub(super) enum Annotation {
    /// The colon of a method's name, the parenthesis after it, and whether parameters follow.
    Method { colon: usize, open: usize, has_more: bool },
    /// A parameter without an annotation ends here.
    Parameter { end: usize, of: Type },
    /// `: Behaviour`, which would hide the table's own type.
    Behaviour(Span),
    /// The name `require` or `extend`, and the argument if it finds a script.
    Require { callee: Span, is_extending: bool, found: Option<(Span, ScriptId)> },
    /// A name is assigned that takes more forms than it gives.
    Setter(Span),
    /// An entity or a view is compared, or indexed by a computed key. Luau allows neither for the types that they get.
    Untyped(Span),
}

#[derive(Default)]
pub(super) struct Survey {
    /// The names of all its locals.
    pub locals: BTreeSet<String>,
    pub reassigned: BTreeSet<Variable>,
    /// The variables that are given to `type` or `typeof`, and so hold values of several types.
    pub inspected: BTreeSet<Variable>,
    /// The members that are.
    pub inspected_names: BTreeSet<String>,
    /// The variable that the script returns.
    pub returned: Option<Variable>,
    /// The variables that are annotated `Behaviour`.
    pub annotated: BTreeSet<Variable>,
    /// For each local function, what all of its calls pass. `None` once it is used in any other way.
    pub arguments: BTreeMap<Variable, Option<Vec<Type>>>,

    /// On this behaviour's `self`.
    pub on_self: Names,
    /// On other entities.
    pub on_entities: Names,
    /// On values of which nothing is known.
    pub on_unknown: Names,
    /// On the tables that top levels built. Only functions' writes count, since the others have happened.
    pub on_tables: BTreeMap<TableId, Names>,
    /// The names that it tests for nil or for their type.
    pub tested: BTreeSet<String>,
    /// Its strings, and the keys of its tables.
    pub words: BTreeSet<String>,
    /// Its strings alone.
    pub strings: BTreeSet<String>,
    /// It gives `self` to a function that is not the engine's.
    pub lends_self: bool,
    /// It calls `pcall` or `xpcall`, and so may throw on purpose.
    pub catches_errors: bool,
    /// It names one of the engine's globals, and so is no library for any Lua.
    pub uses_engine: bool,

    pub required: BTreeSet<ScriptId>,
    /// It requires a script by a name that only running would tell.
    pub requires_any: bool,
    pub extended: BTreeSet<ScriptId>,
    /// The behaviours that it attaches or spawns.
    pub attaches: BTreeSet<String>,
    /// It also does so by a name that only running would tell.
    pub attaches_any: bool,

    /// By the line on which each function starts. `None` where two share a line.
    pub signatures: BTreeMap<usize, Option<Arc<Signature>>>,
    /// The members and fields that its top level gives its table, each with its type and where it is written.
    pub defined: BTreeMap<String, (Type, usize)>,

    pub findings: Vec<Finding>,
    /// Each member's name in the text, and the type of what it is a member of.
    pub uses: Vec<(Span, Type)>,
    /// The names on entities that nothing declares, and that are no mistakes.
    pub undeclared: BTreeSet<String>,
    pub annotations: Vec<Annotation>,
}
