//! A script's syntax, cut down to what rewriting and linting ask about, with each name tied to its declaration.

use std::ops::Range;

use super::tokens::{Span, Tokens};

/// An index into [`Tree::locals`].
pub type LocalId = usize;

/// Extra arguments are treated as a local of this name.
pub const VARARGS: &str = "...";

pub struct Tree<'s> {
    pub tokens: Tokens<'s>,
    pub locals: Vec<Local<'s>>,
    pub body: Block<'s>,
}

pub struct Local<'s> {
    pub name: &'s str,
    /// Such as `: number`, or empty.
    pub annotation: String,
    /// How many functions it is inside.
    pub depth: usize,
    pub reassigned: bool,
    /// Where it is first given a closure, or a table that holds one.
    pub closure_at: Option<usize>,
}

pub struct Block<'s> {
    /// From the end of the token that opens it to the start of the one that closes it.
    pub span: Span,
    pub statements: Vec<Statement<'s>>,
    /// Its waits, counted from 0 in their function.
    pub waits: Range<usize>,
}

pub struct Statement<'s> {
    pub span: Span,
    /// The end, with any semicolon.
    pub after: usize,
    /// Its waits, counted from 0 in their function.
    pub waits: Range<usize>,
    pub kind: Kind<'s>,
}

pub enum Kind<'s> {
    /// `head` is `local a, b =`, `local a` or, if `named`, `local function f`.
    Local {
        head: Span,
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

pub struct Branch<'s> {
    pub condition: Expr<'s>,
    /// From the end of the keyword before the condition to the start of the one after it.
    pub condition_span: Span,
    pub body: Block<'s>,
}

pub struct For<'s> {
    pub numeric: bool,
    /// `for i =` or `for k, v in`.
    pub head: Span,
    pub locals: Vec<LocalId>,
    pub values: Vec<Expr<'s>>,
    pub do_token: Span,
    pub body: Block<'s>,
}

pub enum Expr<'s> {
    Name(Name<'s>),
    Nil,
    String(String),
    Function(Function<'s>),
    /// Such as `a.b[c]:d(e)`.
    Chain(Box<Expr<'s>>, Vec<Step<'s>>),
    Group(Group, Vec<Expr<'s>>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    Parentheses,
    Cast,
    Not,
    AndOr,
    /// Conditions and values in turn, then the value of `else`.
    If,
    Table,
    Other,
}

pub struct Name<'s> {
    pub text: &'s str,
    pub span: Span,
    /// None for a global.
    pub local: Option<LocalId>,
}

pub enum Step<'s> {
    Field { dot: usize, name: &'s str },
    Index(Expr<'s>),
    Call(Call<'s>),
}

pub struct Call<'s> {
    pub method: Option<&'s str>,
    pub arguments: Vec<Expr<'s>>,
    /// The arguments, without parentheses.
    pub span: Span,
}

pub struct Function<'s> {
    /// Such as `@native`.
    pub attributes: String,
    /// Whether it is declared with a colon.
    pub method: bool,
    /// With a method's `self`, and [`VARARGS`].
    pub parameters: Vec<LocalId>,
    /// All that is declared in it, at any depth.
    pub locals: Range<LocalId>,
    pub body: Block<'s>,
}

/// A function that the file names once, as it loads.
pub struct Definition<'t> {
    pub statement: &'t Statement<'t>,
    /// `["Door", "open"]` for `Door:open`.
    pub path: Vec<&'t str>,
    /// What the path starts from, unless that is a global.
    pub root: Option<LocalId>,
    pub function: &'t Function<'t>,
}

impl Definition<'_> {
    pub fn is_task(&self) -> bool {
        !self.function.body.waits.is_empty()
    }

    pub fn last_name(&self) -> &str {
        self.path[self.path.len() - 1]
    }

    pub fn name(&self) -> String {
        match &self.path[..] {
            [table @ .., method] if self.function.method => format!("{}:{method}", table.join(".")),
            path => path.join("."),
        }
    }
}

impl Tree<'_> {
    /// In the order written.
    pub fn definitions(&self) -> Vec<Definition<'_>> {
        let mut found = Vec::new();
        self.body.walk(&mut |node| {
            let Node::Statement(statement) = node else { return false };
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
        Some(Definition { statement, path, root, function })
    }
}

/// The names of `a.b.c`, if the steps are all fields.
pub fn path<'s>(root: &Name<'s>, steps: &[Step<'s>]) -> Option<Vec<&'s str>> {
    let fields = steps.iter().map(|step| if let Step::Field { name, .. } = step { Some(*name) } else { None });
    [Some(root.text)].into_iter().chain(fields).collect()
}

impl<'s> Kind<'s> {
    /// The word `wait` and its call, if this statement is one of the forms that may wait.
    pub fn wait(&self) -> Option<(&Name<'s>, &Call<'s>)> {
        let (values, single) = match self {
            Kind::Call(call) => (std::slice::from_ref(call), false),
            Kind::Return(values) => (&values[..], false),
            Kind::Local { locals, values, .. } => (&values[..], locals.len() == 1),
            Kind::Assign { targets, values, .. } => (&values[..], targets.len() == 1),
            _ => return None,
        };
        let value = match values {
            [Expr::Group(Group::Cast, inner)] if single => &inner[0],
            [value] => value,
            _ => return None,
        };
        match value.rooted()? {
            (name, [Step::Call(call @ Call { method: None, .. })]) if name.is_global("wait") => Some((name, call)),
            _ => None,
        }
    }
}

impl Name<'_> {
    pub fn is_global(&self, name: &str) -> bool {
        self.local.is_none() && self.text == name
    }
}

impl<'s> Expr<'s> {
    /// A name, and the steps that follow it.
    pub fn rooted(&self) -> Option<(&Name<'s>, &[Step<'s>])> {
        match self {
            Expr::Name(name) => Some((name, &[])),
            Expr::Chain(head, steps) if let Expr::Name(name) = &**head => Some((name, steps)),
            _ => None,
        }
    }

    /// The dotted name and the arguments of a call such as `table.insert(list, 1)`, which starts from a global.
    pub fn global_call(&self) -> Option<(String, &[Expr<'s>])> {
        match self.rooted()? {
            (root @ Name { local: None, .. }, [fields @ .., Step::Call(Call { method: None, arguments, .. })]) => {
                Some((path(root, fields)?.join("."), arguments))
            }
            _ => None,
        }
    }

    pub fn holds_closure(&self) -> bool {
        match self {
            Expr::Function(_) => true,
            Expr::Group(Group::Not | Group::Other, _) => false,
            Expr::Group(_, parts) => parts.iter().any(Expr::holds_closure),
            _ => false,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Node<'t> {
    Statement(&'t Statement<'t>),
    Expr(&'t Expr<'t>),
}

impl<'t> Block<'t> {
    pub fn walk(&'t self, visit: &mut impl FnMut(Node<'t>) -> bool) {
        self.nodes().for_each(|node| node.walk(visit));
    }

    fn nodes(&'t self) -> impl Iterator<Item = Node<'t>> {
        self.statements.iter().map(Node::Statement)
    }
}

impl<'t> Node<'t> {
    /// Visits this node and, wherever `visit` returns true, the nodes inside.
    pub fn walk(self, visit: &mut impl FnMut(Node<'t>) -> bool) {
        if visit(self) {
            self.children().into_iter().for_each(|child| child.walk(visit));
        }
    }

    /// Visits every name inside, in nested functions too.
    pub fn names(self, visit: &mut impl FnMut(&'t Name<'t>)) {
        self.walk(&mut |node| {
            if let Node::Expr(Expr::Name(name)) = node {
                visit(name);
            }
            true
        });
    }

    /// In the order written.
    pub fn children(self) -> Vec<Node<'t>> {
        let list = |values: &'t [Expr<'t>]| values.iter().map(Node::Expr);
        let branch = |branch: &'t Branch<'t>| [Node::Expr(&branch.condition)].into_iter().chain(branch.body.nodes());
        match self {
            Node::Statement(statement) => match &statement.kind {
                Kind::Local { values, .. } | Kind::Return(values) => list(values).collect(),
                Kind::Assign { targets, values, .. } => list(targets).chain(list(values)).collect(),
                Kind::Call(call) => vec![Node::Expr(call)],
                Kind::Do(body) => body.nodes().collect(),
                Kind::If { branches, otherwise } => {
                    branches.iter().flat_map(branch).chain(otherwise.iter().flat_map(Block::nodes)).collect()
                }
                Kind::While(only) => branch(only).collect(),
                Kind::Repeat { body, until } => body.nodes().chain([Node::Expr(until)]).collect(),
                Kind::For(each) => list(&each.values).chain(each.body.nodes()).collect(),
                Kind::Break | Kind::Continue | Kind::Type => Vec::new(),
            },
            Node::Expr(Expr::Function(function)) => function.body.nodes().collect(),
            Node::Expr(Expr::Chain(head, steps)) => {
                let inside = |step: &'t Step<'t>| match step {
                    Step::Field { .. } => list(&[]),
                    Step::Index(key) => list(std::slice::from_ref(key)),
                    Step::Call(call) => list(&call.arguments),
                };
                [Node::Expr(head)].into_iter().chain(steps.iter().flat_map(inside)).collect()
            }
            Node::Expr(Expr::Group(_, parts)) => list(parts).collect(),
            Node::Expr(Expr::Name(_) | Expr::Nil | Expr::String(_)) => Vec::new(),
        }
    }
}
