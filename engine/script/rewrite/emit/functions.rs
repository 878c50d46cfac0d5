//! Functions and their waits. A task stays the function that was written: it starts itself again on a thread of its
//! own, where `wait` is a yield.

use std::collections::BTreeSet;

use super::super::matching::{self, MAX_MATCHED};
use super::super::tokens::Span;
use super::super::tree::{self, Call, Expr, Kind, LocalId, Name, Step, SyntaxNode, VARARGS};
use super::super::{Chunk, Function, LineDiagnostic, Wait};
use super::Emitter;

/// Every wait lists its locals, so a script within its own limit could otherwise grow a hundredfold.
const MAX_KEPT: usize = 2 << 20;

/// A function that is being written.
pub(crate) struct Open {
    /// In the outline.
    index: usize,
    pub scope: Vec<LocalId>,
    /// How many of `scope` a wait may name.
    pub unmentioned_from: usize,
    pub upvalues: BTreeSet<LocalId>,
    /// The heads of the blocks that are open.
    pub within: Vec<Span>,
    /// The name of the method that it wraps, if it does not wait itself.
    wrapped: Option<String>,
    /// The statement, or the head of one, that is being written.
    pub statement: Span,
    /// Where its waits and its functions are, as [`matching::describe`] takes them.
    waits: Vec<(Span, Vec<Span>)>,
    children: Vec<(Span, Vec<Span>)>,
}

fn method_name<'f>(function: &'f tree::Function) -> &'f str {
    function.label.rsplit([':', '.']).next().unwrap_or_default()
}

fn calls_same_method(call: &Expr, method: &str) -> bool {
    let Some((_, [.., Step::Field { name, .. }, Step::Call(Call { method: None, arguments, .. })])) = call.rooted()
    else {
        return false;
    };
    *name == method && matches!(arguments.first(), Some(Expr::Name(Name { text: "self", .. })))
}

impl<'t> Emitter<'t> {
    pub(super) fn enter_function(&mut self, function: Function, parameters: &[LocalId]) {
        let scope = parameters.iter().copied().filter(|it| self.tree.locals[*it].name != VARARGS).collect();
        let (index, (upvalues, within, statement, waits, children)) =
            (self.outline.functions.len(), Default::default());
        self.outline.functions.push(function);
        self.open.push(Open {
            index,
            wrapped: None,
            scope,
            unmentioned_from: usize::MAX,
            upvalues,
            within,
            statement,
            waits,
            children,
        });
    }

    pub(super) fn leave_function(&mut self, body: &Span) {
        let Some(open) = self.open.pop() else { return };
        let (functions, tokens) = (&mut self.outline.functions, &self.tree.tokens);
        for (child, context) in
            functions[open.index].children.clone().into_iter().zip(matching::describe(tokens, body, &open.children))
        {
            functions[child].context = context;
        }
        let function = &mut functions[open.index];
        for (wait, context) in function.waits.iter_mut().zip(matching::describe(tokens, body, &open.waits)) {
            wait.context = context;
        }
        (function.upvalues, function.compiled) = (Vec::from_iter(open.upvalues), self.compiled);
        self.compiled += 1;
    }

    /// Unless `may_be_task`, its waits are those of the task that calls it.
    pub(super) fn function(
        &mut self,
        function: &'t tree::Function<'t>,
        may_be_task: bool,
    ) -> Result<(), LineDiagnostic> {
        let (tree, index) = (self.tree, self.outline.functions.len());
        let takes_self = function.parameters.first().is_some_and(|first| tree.locals[*first].name == "self");
        let task = (may_be_task && tree.waits(function)).then(|| self.task_name(function));
        if let Some(name) = &task {
            let bytes =
                format!("{}:{name}", self.prefix).bytes().map(|byte| format!("\\{byte:03}")).collect::<String>();
            let arguments =
                function.parameters.iter().map(|it| format!(", {}", tree.locals[*it].name)).collect::<String>();
            let start = format!("__tallow_start(\"{bytes}\", {}{arguments})", if takes_self { "self" } else { "nil" });
            let opening =
                format!("do local __tallow_task = {start} if __tallow_task then return __tallow_task end end");
            self.out.insert(function.body.span.start, &opening);
        }
        let is_plain = may_be_task && task.is_none();
        let parent = self.current();
        parent.children.push((function.span.clone(), parent.within.clone()));
        let parent = parent.index;
        self.outline.functions[parent].children.push(index);
        let (line, digest) = (
            tree.tokens.line(function.body.span.start),
            tree.tokens.digest(function.span.clone(), &Default::default()),
        );
        let is_variadic = function.parameters.last().is_some_and(|last| tree.locals[*last].name == VARARGS);
        let outlined = Function {
            label: function.label.clone(),
            task,
            line,
            digest,
            takes_self,
            is_variadic,
            ..Function::default()
        };
        self.enter_function(outlined, &function.parameters);
        if is_plain && self.wraps(function) {
            self.current().wrapped = Some(method_name(function).to_owned());
            self.out.insert(function.body.span.start, "local __tallow_wrapped;");
        }
        self.statements(&function.body)?;
        if !matches!(function.body.statements.last().map(|last| &last.kind), Some(Kind::Return(_))) {
            self.pass_on_handle(tree.tokens.end_before(function.body.span.end));
        }
        self.leave_function(&function.body.span);
        Ok(())
    }

    fn wraps(&self, function: &tree::Function) -> bool {
        let mut wraps = false;
        function.body.walk(&mut |node| {
            let SyntaxNode::Statement(statement) = node else { return false };
            wraps |= matches!(&statement.kind, Kind::Call(call) if calls_same_method(call, method_name(function)));
            true
        });
        wraps
    }

    /// Writes a call whose results are dropped. A method that calls the one it wraps, as `base.fade(self)` in `fade`,
    /// and gives nothing itself, gives that one's task, so that its callers can still wait for it.
    pub(super) fn call_statement(&mut self, start: usize, call: &'t Expr<'t>) -> Result<(), LineDiagnostic> {
        if self.current().wrapped.as_ref().is_some_and(|name| calls_same_method(call, name)) {
            self.out.insert(start, "__tallow_wrapped =");
        }
        self.expressions(std::slice::from_ref(call))
    }

    /// Goes where the function that is being written ends with no results.
    pub(super) fn pass_on_handle(&mut self, at: usize) {
        if self.current().wrapped.is_some() {
            self.out.insert(at, "if __tallow_wrapped then return __tallow_handle(__tallow_wrapped) end");
        }
    }

    fn task_name(&self, function: &tree::Function) -> String {
        match self.task_names.get(&function.span.start) {
            Some(name) => name.clone(),
            None if function.label.is_empty() || function.label.ends_with('(') => "(anonymous)".to_owned(),
            None => function.label.clone(),
        }
    }

    pub(super) fn is_marked(&self, call: &'t Expr<'t>, global: &str) -> bool {
        let holds_wait = || self.tree.protected(call).is_some_and(|function| self.tree.waits(function));
        (global == "wait" && (self.open.len() > 1 || self.chunk == Chunk::File))
            || (self.open.len() > 1 && holds_wait())
    }

    /// Writes a call of `wait`, or of a `pcall` or `xpcall` whose function waits.
    pub(super) fn marked_call(&mut self, name: &Name, global: &str, call: &'t Call<'t>) -> Result<(), LineDiagnostic> {
        let (tree, open) = (self.tree, &self.open[self.open.len() - 1]);
        let refuse = |message: &str| Err(tree.tokens.note(name.span.start, message));
        self.kept += open.scope.iter().map(|local| tree.locals[*local].name.len() + 2).sum::<usize>();
        if self.open.len() == 1 {
            return refuse(
                "`wait` cannot run while the file loads: move it into a function, such as `function Door:start()`",
            );
        } else if global == "wait" && call.arguments.len() > 2 {
            return refuse(&format!("`wait` takes two arguments at most, and was given {}", call.arguments.len()));
        } else if open.waits.len() == MAX_MATCHED {
            return refuse(&format!(
                "a function can have {MAX_MATCHED} waits at most: split it, and `wait` for each part"
            ));
        } else if self.kept > MAX_KEPT {
            return refuse("this file keeps too many locals across too many waits: split its tasks into smaller ones");
        }
        let (mark, locals) = (open.waits.len(), self.names(open.scope.iter().take(open.unmentioned_from)));
        let lead = tree.tokens.digest(open.statement.start..name.span.start, &tree.local_names);
        let wait = Wait { context: Default::default(), variables: open.scope.clone(), lead };
        self.outline.functions[open.index].waits.push(wait);

        let protected = if let (Some(Expr::Function(it)), false) = (call.arguments.first(), global == "wait") {
            Some(it)
        } else {
            None
        };
        let open = self.current();
        let own = open.statement.start..protected.map_or(open.statement.end, |function| function.span.start);
        open.waits.push((own, open.within.clone()));
        let comma = if call.arguments.is_empty() { "" } else { "," };
        let global = if global == "wait" && !call.arguments.is_empty() { "wait_for" } else { global };
        let opening = format!("__tallow_{global}(if __tallow_never then {{ {locals} }} else {mark}{comma}");
        self.out.replace(name.span.start..call.span.start, &opening);
        protected.map_or(Ok(()), |function| self.function(function, false))?;
        self.expressions(&call.arguments[usize::from(protected.is_some())..])?;
        self.out.replace(call.span.end..call.end, ")");
        Ok(())
    }
}
