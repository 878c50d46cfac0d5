//! Writes the new text in one pass over the tree. Tasks are handed to [`super::task`].

use std::collections::HashMap;

use super::splice::Splice;
use super::tokens::Span;
use super::tree::{Definition, Expr, For, Kind, LocalId, Name, Node, Statement, Step, Tree, VARARGS};
use super::{Note, TaskInfo, task};

/// Each is declared only if it is used, as it counts towards Luau's 200 locals. Builtins get locals of their own so
/// that a script may shadow them; Luau still sees through to its fast calls.
const PRELUDE: [(&str, &str); 10] = [
    ("__tallow_iter", "select(1, ...)"),
    ("__tallow_refuse", "select(2, ...)"),
    ("__tallow_task", "select(3, ...)"),
    ("__tallow_start", "select(4, ...)"),
    ("__tallow_items", "select(5, ...)"),
    ("__tallow_type", "type"),
    ("__tallow_dot", "vector.dot"),
    ("__tallow_pack", "table.pack"),
    ("__tallow_unpack", "table.unpack"),
    ("__tallow_defined", "{}"),
];

pub fn emit(tree: &Tree) -> Result<(String, Vec<TaskInfo>), Note> {
    // Hot comments such as `--!native` count only before the first token.
    let start = tree.body.statements.first().map_or(0, |first| first.span.start);
    let definitions = tree.definitions();
    let mut emitter = Emitter {
        tree,
        out: Splice::new(tree.tokens.source, start),
        renamed: HashMap::new(),
        place: Place::File,
        tasks: Vec::new(),
        namesakes: HashMap::new(),
        to_come: definitions.iter().filter(|definition| definition.is_task()).rev().collect(),
        frame_bytes: 0,
    };
    tree.body.statements.iter().try_for_each(|statement| emitter.statement(statement))?;
    let code = emitter.out.finish();
    let used = PRELUDE.iter().filter(|(name, _)| code.contains(name));
    let prelude: String = used.map(|(name, value)| format!("local {name} = {value}; ")).collect();
    Ok(([&tree.tokens.source[..start], &prelude, &code].concat(), emitter.tasks))
}

/// Whose code is being written.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    File,
    Function,
    Task,
}

pub struct Emitter<'t> {
    pub tree: &'t Tree<'t>,
    pub out: Splice<'t>,
    /// New names for locals that would otherwise hide another variable, or be hidden, once a task is rearranged.
    pub renamed: HashMap<LocalId, String>,
    pub place: Place,
    pub tasks: Vec<TaskInfo>,
    /// How many tasks so far have each name.
    pub namesakes: HashMap<String, usize>,
    /// The tasks not yet reached, the next one last.
    to_come: Vec<&'t Definition<'t>>,
    /// The length of the keys of all waits so far.
    pub frame_bytes: usize,
}

impl<'t> Emitter<'t> {
    /// Writes a statement that does not wait.
    pub fn statement(&mut self, statement: &'t Statement<'t>) -> Result<(), Note> {
        if let Some(definition) = self.to_come.pop_if(|next| std::ptr::eq(next.statement, statement)) {
            return task::define(self, definition);
        }
        if let Some((wait, _)) = statement.kind.wait() {
            let message = if self.place == Place::File {
                "`wait` cannot run while the file loads: move it into a named function, such as `function Door:start()`"
            } else {
                "`wait` in an anonymous or nested function cannot be saved: define the function by name at the top \
                 level of the file, and run it with `wait(name(...))` or `start(name(...))`"
            };
            return Err(self.tree.tokens.note(wait.span.start, message));
        }
        match &statement.kind {
            Kind::Assign { targets, operator: Some(operator), values } => {
                let tail = self.assignment_head(statement, targets, operator)?;
                self.expressions(values)?;
                if !tail.is_empty() {
                    self.out.insert(statement.span.end, &tail);
                }
            }
            Kind::For(each) if !each.numeric && !is_ordered(each) => {
                self.out.insert(each.head.end, "__tallow_iter(");
                self.expressions(&each.values)?;
                self.out.insert(self.tree.tokens.end_before(each.do_token.start), ")");
                each.body.statements.iter().try_for_each(|statement| self.statement(statement))?;
            }
            Kind::Return(values) if self.place == Place::Task => {
                let (head, tail) = if values.is_empty() { ("0", "") } else { ("0, __tallow_pack(", ")") };
                self.out.insert(statement.span.start + "return".len(), head);
                self.expressions(values)?;
                self.out.insert(statement.span.end, tail);
            }
            _ => self.children(Node::Statement(statement))?,
        }
        Ok(())
    }

    /// Writes an assignment as far as its operator, and returns what must follow its values.
    pub fn assignment_head(
        &mut self,
        statement: &Statement,
        targets: &'t [Expr<'t>],
        operator: &Span,
    ) -> Result<String, Note> {
        let (head, steps, dot) = match targets {
            [Expr::Chain(head, steps)] if let [steps @ .., Step::Field { dot, name: "position" }] = &steps[..] => {
                (&**head, steps, *dot)
            }
            _ => return self.expressions(targets).map(|()| String::new()),
        };
        let (owner, opening, replaced) = match head {
            Expr::Name(name) if steps.is_empty() && !name.is_global("wait") => {
                (name.local.map_or(name.text, |local| self.name(local)).to_owned(), "do", statement.span.start)
            }
            _ => {
                self.out.insert(statement.span.start, "do local __tallow_owner =");
                self.expressions(targets)?;
                ("__tallow_owner".to_owned(), "", dot)
            }
        };
        let (sum, closer) = match &self.tree.tokens.source[operator.start..operator.end - 1] {
            "" => (String::new(), ""),
            sign => (format!("{owner}.position {sign} ("), ")"),
        };
        self.out.replace(replaced..operator.end, &format!("{opening} local __tallow_value = {sum}"));
        // Written with `not`, so that NaN is refused too.
        Ok(format!(
            "{closer} if __tallow_type(__tallow_value) ~= \"vector\" \
             or not (__tallow_dot(__tallow_value, __tallow_value) < 1e18) \
             then __tallow_refuse({owner}, __tallow_value) end {owner}.position = __tallow_value end"
        ))
    }

    pub fn expressions(&mut self, expressions: &'t [Expr<'t>]) -> Result<(), Note> {
        expressions.iter().try_for_each(|expression| self.expression(expression))
    }

    pub fn expression(&mut self, expression: &'t Expr<'t>) -> Result<(), Note> {
        if let Some((name, steps)) = expression.rooted()
            && name.is_global("wait")
        {
            let message = if let [Step::Call(_), ..] = steps {
                "`wait` cannot be part of an expression: write `local result = wait(...)` first, then use `result`"
            } else {
                "`wait` is not a value, and can only be called: write `wait(...)` in a named function, and use that"
            };
            return Err(self.tree.tokens.note(name.span.start, message));
        }
        match expression {
            Expr::Name(name) => self.mention(name),
            Expr::Function(_) => {
                let outer = std::mem::replace(&mut self.place, Place::Function);
                self.children(Node::Expr(expression))?;
                self.place = outer;
            }
            _ => self.children(Node::Expr(expression))?,
        }
        Ok(())
    }

    /// What a local is called in the new text.
    pub fn name(&self, local: LocalId) -> &str {
        self.renamed.get(&local).map_or(self.tree.locals[local].name, String::as_str)
    }

    pub fn rename(&mut self, local: LocalId) {
        self.renamed.insert(local, format!("__tallow_{local}"));
    }

    fn mention(&mut self, name: &Name) {
        let renamed = name.local.and_then(|local| self.renamed.get(&local));
        match (name.text, renamed) {
            (VARARGS, Some(list)) => {
                self.out.replace(name.span.clone(), &format!("__tallow_unpack({list}, 1, {list}.n)"))
            }
            // The chunk's own arguments are the helpers.
            (VARARGS, None) if self.place == Place::File => self.out.replace(name.span.clone(), "__tallow_unpack({})"),
            (_, Some(renamed)) => self.out.replace(name.span.clone(), renamed),
            (_, None) => {}
        }
    }

    fn children(&mut self, node: Node<'t>) -> Result<(), Note> {
        node.children().into_iter().try_for_each(|child| match child {
            Node::Statement(statement) => self.statement(statement),
            Node::Expr(expression) => self.expression(expression),
        })
    }
}

fn is_ordered(each: &For) -> bool {
    let [only] = &each.values[..] else { return false };
    only.global_call().is_some_and(|(callee, _)| callee == "pairs" || callee == "ipairs")
}
