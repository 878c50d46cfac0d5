//! A script's syntax, cut down to what rewriting and linting ask about, with each name tied to its declaration.

use std::collections::{HashMap, HashSet};

use super::Literal;
use super::tokens::{Span, Tokens};

/// An index into [`Tree::locals`].
pub(crate) type LocalId = usize;

/// Extra arguments are treated as a local of this name.
pub(crate) const VARARGS: &str = "...";

pub(crate) struct Tree<'s> {
    pub tokens: Tokens<'s>,
    pub locals: Vec<Local<'s>>,
    pub body: Block<'s>,
    /// Where the name of a local stands, to declare or to use it.
    pub local_names: HashSet<usize>,
    /// The globals that it assigns anywhere.
    pub assigned: HashSet<&'s str>,
    /// For each name that its top level gives a value, whether it only ever gives it one that exists already.
    pub aliases: HashMap<&'s str, bool>,
}

pub(crate) struct Local<'s> {
    pub name: &'s str,
    /// How many functions it is inside.
    pub depth: usize,
    pub reassigned: bool,
    /// Its `local` statement; empty for a parameter or a loop's variable.
    pub declaration: Span,
    /// Its place in the list that declares it.
    pub position: usize,
    pub initial: Initial<'s>,
}

/// What is known of a local's first value.
#[derive(PartialEq)]
pub(crate) enum Initial<'s> {
    Parameter,
    /// That of a numeric `for`.
    Counter,
    Literal(Literal),
    Global(&'s str),
    Unknown,
}

pub(crate) struct Block<'s> {
    /// From the end of the token that opens it to the start of the one that closes it.
    pub span: Span,
    pub statements: Vec<Statement<'s>>,
}

pub(crate) struct Statement<'s> {
    pub span: Span,
    pub kind: Kind<'s>,
}

pub(crate) enum Kind<'s> {
    /// `named` is for `local function f`.
    Local {
        locals: Vec<LocalId>,
        values: Vec<Expr<'s>>,
        named: bool,
    },
    /// `function a.b() end` is an assignment without an operator.
    Assign {
        targets: Vec<Expr<'s>>,
        operator: Option<Span>,
        values: Vec<Expr<'s>>,
    },
    Call(Expr<'s>),
    Return(Vec<Expr<'s>>),
    Break,
    Continue,
    Do(Block<'s>),
    If {
        branches: Vec<Branch<'s>>,
        otherwise: Option<Block<'s>>,
    },
    While(Branch<'s>),
    Repeat {
        body: Block<'s>,
        until: Expr<'s>,
    },
    For(For<'s>),
    Type,
}

pub(crate) struct Branch<'s> {
    pub condition: Expr<'s>,
    /// From the end of the keyword before the condition to the start of the one after it.
    pub condition_span: Span,
    pub body: Block<'s>,
}

pub(crate) struct For<'s> {
    pub numeric: bool,
    /// `for i =` or `for k, v in`.
    pub head: Span,
    pub locals: Vec<LocalId>,
    pub values: Vec<Expr<'s>>,
    pub do_token: Span,
    pub body: Block<'s>,
}

pub(crate) enum Expr<'s> {
    Name(Name<'s>),
    Literal(Literal),
    Function(Function<'s>),
    /// Such as `a.b[c]:d(e)`.
    Chain(Box<Expr<'s>>, Vec<Step<'s>>),
    Group(Group, Vec<Expr<'s>>),
    /// The `[key]` of a table's constructor, with the span between the brackets.
    Key(Span, Box<Expr<'s>>),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Group {
    Parentheses,
    Cast,
    Not,
    AndOr,
    /// Conditions and values in turn, then the value of `else`.
    If,
    Table,
    Equality,
    Arithmetic,
    /// It gives a number, a string or a boolean, but for a very odd metamethod.
    Plain,
}

pub(crate) struct Name<'s> {
    pub text: &'s str,
    pub span: Span,
    /// None for a global.
    pub local: Option<LocalId>,
}

pub(crate) enum Step<'s> {
    Field { dot: usize, name: &'s str },
    Index { open: usize, close: usize, key: Expr<'s> },
    Call(Call<'s>),
}

pub(crate) struct Call<'s> {
    pub method: Option<&'s str>,
    pub arguments: Vec<Expr<'s>>,
    /// The arguments, without parentheses.
    pub span: Span,
    /// Past the closing parenthesis.
    pub end: usize,
}

pub(crate) struct Function<'s> {
    /// What it is assigned to, as `Door:open`, or given to, as `self:after(`; else empty.
    pub label: String,
    /// From its parameters to its `end`.
    pub span: Span,
    /// With a method's `self`, and [`VARARGS`].
    pub parameters: Vec<LocalId>,
    pub body: Block<'s>,
}

/// A function that the file names once, as it loads.
pub(crate) struct Definition<'t> {
    /// `["Door", "open"]` for `Door:open`.
    pub path: Vec<&'t str>,
    /// What the path starts from, unless that is a global.
    pub root: Option<LocalId>,
    pub function: &'t Function<'t>,
}

impl Definition<'_> {
    pub(crate) fn last_name(&self) -> &str {
        self.path[self.path.len() - 1]
    }
}

impl Tree<'_> {
    /// In the order written.
    pub(crate) fn definitions(&self) -> Vec<Definition<'_>> {
        let mut found = Vec::new();
        self.body.walk(&mut |node| {
            let SyntaxNode::Statement(statement) = node else { return false };
            found.extend(self.definition(statement));
            matches!(statement.kind, Kind::Do(_) | Kind::If { .. })
        });
        found
    }

    fn definition<'t>(&'t self, statement: &'t Statement<'t>) -> Option<Definition<'t>> {
        let (root, path, values) = match &statement.kind {
            Kind::Local { locals, values, .. } if locals.len() == 1 => {
                (Some(locals[0]), vec![self.locals[locals[0]].name], values)
            }
            Kind::Assign { targets, values, .. } if targets.len() == 1 => {
                let (root, steps) = targets[0].rooted()?;
                (root.local, path(root, steps)?, values)
            }
            _ => return None,
        };
        let [Expr::Function(function)] = &values[..] else { return None };
        Some(Definition { path, root, function })
    }

    /// The engine's global that a name surely stands for, itself or as in `local next = next`.
    pub(crate) fn engine_global<'n>(&'n self, name: &Name<'n>) -> Option<&'n str> {
        let global = match name.local.map(|local| &self.locals[local]) {
            None => name.text,
            Some(Local { initial: Initial::Global(global), reassigned: false, .. }) => global,
            Some(_) => return None,
        };
        (!self.assigned.contains(global)).then_some(global)
    }

    /// The engine's global that an expression starts by calling, and that call.
    pub(crate) fn engine_call<'t>(&'t self, expression: &'t Expr<'t>) -> Option<(&'t str, &'t Call<'t>)> {
        let (name, [Step::Call(call @ Call { method: None, .. }), ..]) = expression.rooted()? else { return None };
        Some((self.engine_global(name)?, call))
    }

    /// The function of `pcall(function() ... end)`, which is part of the task around it.
    pub(crate) fn protected<'t>(&'t self, expression: &'t Expr<'t>) -> Option<&'t Function<'t>> {
        match self.engine_call(expression)? {
            ("pcall" | "xpcall", call) if let [Expr::Function(function), ..] = &call.arguments[..] => Some(function),
            _ => None,
        }
    }

    /// Whether `wait` is written in it, and not in some function inside it that is a task of its own.
    pub(crate) fn waits(&self, function: &Function) -> bool {
        let mut waits = false;
        function.body.walk(&mut |node| {
            let SyntaxNode::Expr(expression) = node else { return !waits };
            waits |= matches!(expression, Expr::Name(name) if self.engine_global(name) == Some("wait"))
                || self.protected(expression).is_some_and(|inner| self.waits(inner));
            !waits && !matches!(expression, Expr::Function(_))
        });
        waits
    }
}

/// The names of `a.b.c`, if the steps are all fields.
pub(crate) fn path<'s>(root: &Name<'s>, steps: &[Step<'s>]) -> Option<Vec<&'s str>> {
    let fields = steps.iter().map(|step| if let Step::Field { name, .. } = step { Some(*name) } else { None });
    [Some(root.text)].into_iter().chain(fields).collect()
}

impl<'s> Expr<'s> {
    /// A name, and the steps that follow it.
    pub(crate) fn rooted(&self) -> Option<(&Name<'s>, &[Step<'s>])> {
        match self {
            Expr::Name(name) => Some((name, &[])),
            Expr::Chain(head, steps) if let Expr::Name(name) = &**head => Some((name, steps)),
            _ => None,
        }
    }

    /// The dotted name and the arguments of a call such as `table.insert(list, 1)`, which starts from a global.
    pub(crate) fn global_call(&self) -> Option<(String, &[Expr<'s>])> {
        match self.rooted()? {
            (root @ Name { local: None, .. }, [fields @ .., Step::Call(Call { method: None, arguments, .. })]) => {
                Some((path(root, fields)?.join("."), arguments))
            }
            _ => None,
        }
    }

    /// Names it, if it is a function.
    pub(crate) fn label(&mut self, label: impl FnOnce() -> String) {
        if let Expr::Function(function) = self {
            function.label = label();
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum SyntaxNode<'t> {
    Statement(&'t Statement<'t>),
    Expr(&'t Expr<'t>),
}

impl<'t> Block<'t> {
    pub(crate) fn walk(&'t self, visit: &mut impl FnMut(SyntaxNode<'t>) -> bool) {
        self.nodes().for_each(|node| node.walk(visit));
    }

    fn nodes(&'t self) -> impl Iterator<Item = SyntaxNode<'t>> {
        self.statements.iter().map(SyntaxNode::Statement)
    }
}

impl<'t> SyntaxNode<'t> {
    /// Visits this node and, wherever `visit` returns true, the nodes inside.
    pub(crate) fn walk(self, visit: &mut impl FnMut(SyntaxNode<'t>) -> bool) {
        if visit(self) {
            self.children().into_iter().for_each(|child| child.walk(visit));
        }
    }

    /// In the order written.
    pub(crate) fn children(self) -> Vec<SyntaxNode<'t>> {
        let list = |values: &'t [Expr<'t>]| values.iter().map(SyntaxNode::Expr);
        let branch =
            |branch: &'t Branch<'t>| [SyntaxNode::Expr(&branch.condition)].into_iter().chain(branch.body.nodes());
        match self {
            SyntaxNode::Statement(statement) => match &statement.kind {
                Kind::Local { values, .. } | Kind::Return(values) => list(values).collect(),
                Kind::Assign { targets, values, .. } => list(targets).chain(list(values)).collect(),
                Kind::Call(call) => vec![SyntaxNode::Expr(call)],
                Kind::Do(body) => body.nodes().collect(),
                Kind::If { branches, otherwise } => {
                    branches.iter().flat_map(branch).chain(otherwise.iter().flat_map(Block::nodes)).collect()
                }
                Kind::While(only) => branch(only).collect(),
                Kind::Repeat { body, until } => body.nodes().chain([SyntaxNode::Expr(until)]).collect(),
                Kind::For(each) => list(&each.values).chain(each.body.nodes()).collect(),
                Kind::Break | Kind::Continue | Kind::Type => Vec::new(),
            },
            SyntaxNode::Expr(Expr::Function(function)) => function.body.nodes().collect(),
            SyntaxNode::Expr(Expr::Chain(head, steps)) => {
                let inside = |step: &'t Step<'t>| match step {
                    Step::Field { .. } => list(&[]),
                    Step::Index { key, .. } => list(std::slice::from_ref(key)),
                    Step::Call(call) => list(&call.arguments),
                };
                [SyntaxNode::Expr(head)].into_iter().chain(steps.iter().flat_map(inside)).collect()
            }
            SyntaxNode::Expr(Expr::Group(_, parts)) => list(parts).collect(),
            SyntaxNode::Expr(Expr::Key(_, key)) => vec![SyntaxNode::Expr(key)],
            SyntaxNode::Expr(Expr::Name(_) | Expr::Literal(_)) => Vec::new(),
        }
    }
}
