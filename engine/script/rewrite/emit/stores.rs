//! Assignments: a table or function gets its number before it is a key, and a position is checked.
//!
//! Luau works out a target's table, then its key, then the value, but reads the function's own locals last. So those
//! stay where they are, and all else is put in new locals in that order.

use super::super::LineDiagnostic;
use super::super::tokens::Span;
use super::super::tree::{Expr, Group, Initial, Name, Statement, Step};
use super::{Emitter, Use, has};

impl<'t> Emitter<'t> {
    pub(super) fn assignment(
        &mut self,
        statement: &Statement,
        targets: &'t [Expr<'t>],
        operator: Option<&Span>,
        values: &'t [Expr<'t>],
    ) -> Result<(), LineDiagnostic> {
        self.note_definitions(targets, operator, values);
        let (Some(operator), Span { start, end }) = (operator, statement.span.clone()) else {
            return self.expressions(targets).and_then(|()| self.expressions(values));
        };
        self.out.insert(start, "");
        let mark = self.out.mark();
        let mut tail = self.targets(start, targets, operator)?;
        // Targets that are moved must take no lines with them.
        if !self.tree.tokens.source[start..operator.end].contains('\n') && self.assigns_after_wait(targets, values) {
            let results = Vec::from_iter((0..targets.len()).map(|index| format!("__tallow_result{index}"))).join(", ");
            self.out.insert(operator.end, &results);
            tail = format!("; {} {tail} end", self.out.take_since(mark));
            self.out.insert(operator.end, &format!("do local {results} ="));
        }
        self.expressions(values)?;
        self.out.insert(end, &tail);
        Ok(())
    }

    fn note_definitions(&mut self, targets: &'t [Expr<'t>], operator: Option<&Span>, values: &'t [Expr<'t>]) {
        for target in targets.iter().filter(|_| self.open.len() == 1 && operator.is_none_or(|it| it.len() == 1)) {
            if let Expr::Name(Name { text, local: None, .. }) = target
                && !has(values, |part| matches!(part, Expr::Name(read) if read.local.is_none() && read.text == *text))
            {
                self.outline.defines.push((*text).to_owned());
            }
        }
    }

    /// In `self.score += wait("scored")` the left side is worked out after the wait, so that no other point is lost.
    fn assigns_after_wait(&self, targets: &'t [Expr<'t>], values: &'t [Expr<'t>]) -> bool {
        let value = match values {
            [Expr::Group(Group::Cast, inner)] if targets.len() == 1 => &inner[0],
            [value] => value,
            _ => return false,
        };
        let must_stay = |part: &Expr| match part {
            Expr::Name(name) => self.tree.engine_global(name) == Some("wait"),
            _ => matches!(part, Expr::Function(_)),
        };
        self.whole_call(value) == Some("wait") && !has(targets, must_stay)
    }

    /// The name of a local of the function that is being written.
    fn own_local(&self, expression: &Expr<'t>) -> Option<&'t str> {
        let Expr::Name(Name { text, local: Some(local), .. }) = expression else { return None };
        (self.tree.locals[*local].depth + 1 == self.open.len() && *text != "...").then_some(text)
    }

    /// Whether it is surely neither a table nor a function.
    fn is_plain(&self, key: &Expr) -> bool {
        match key {
            Expr::Literal(_) | Expr::Group(Group::Plain | Group::Not | Group::Equality, _) => true,
            Expr::Group(Group::Arithmetic | Group::Parentheses | Group::Cast, parts) => {
                parts.iter().all(|part| self.is_plain(part))
            }
            Expr::Name(Name { local: Some(local), .. }) => {
                let local = &self.tree.locals[*local];
                !local.reassigned && matches!(local.initial, Initial::Counter | Initial::Literal(_))
            }
            _ => false,
        }
    }

    /// Whether the name is the engine's global here. Luau compiles a call of `type` or `vector.dot` to next to nothing.
    fn can_use(&self, global: &str) -> bool {
        !self.tree.assigned.contains(global) && self.lookup(global).is_none()
    }

    /// Writes a key that stands between brackets.
    pub(super) fn numbered_key(&mut self, inside: Span, key: &'t Expr<'t>) -> Result<(), LineDiagnostic> {
        let (opening, closing) = if self.is_plain(key) { ("", "") } else { ("(__tallow_key((", ")))") };
        self.out.insert(inside.start, opening);
        self.expression(key, Use::Value)?;
        self.out.insert(inside.end, closing);
        Ok(())
    }

    /// Writes an assignment as far as its operator, and returns what must follow its values.
    fn targets(&mut self, start: usize, targets: &'t [Expr<'t>], operator: &Span) -> Result<String, LineDiagnostic> {
        if let [Expr::Chain(head, steps)] = targets {
            match &steps[..] {
                [path @ .., Step::Field { dot, name: "position" }] => {
                    let owner = self.owner(start, head, path, *dot)?;
                    return Ok(self.position(&owner, *dot, operator));
                }
                [path @ .., Step::Index { open, close, key }] => {
                    let is_counted = self.is_plain(key) && self.own_local(key).is_some();
                    let is_reported = self.reports_stores && operator.len() == 1 && !is_counted;
                    if is_reported || !self.is_plain(key) {
                        let owner = self.owner(start, head, path, *open)?;
                        return self.keyed(&owner, *open..*close + 1, key, is_reported.then_some(operator));
                    }
                }
                _ => {}
            }
        }
        for target in targets {
            if let Expr::Chain(_, steps) = target
                && let [.., Step::Index { key, .. }] = &steps[..]
                && let Some(name) = self.own_local(key).filter(|_| !self.is_plain(key))
            {
                self.out.insert(start, &self.numbering(name));
            }
        }
        for target in targets {
            match target {
                Expr::Chain(head, steps) if let [path @ .., Step::Index { open, close, key }] = &steps[..] => {
                    self.expression(head, Use::Value).and_then(|()| self.steps(path))?;
                    match self.own_local(key) {
                        // It must stay a bare name, as another target may be that very local.
                        Some(_) => self.expression(key, Use::Value)?,
                        None => self.numbered_key(open + 1..*close, key)?,
                    }
                }
                _ => self.expression(target, Use::Value)?,
            }
        }
        Ok(String::new())
    }

    /// Opens a block, and writes all of a target up to its last step at `end`. Returns the local that has that table.
    fn owner(
        &mut self,
        start: usize,
        head: &'t Expr<'t>,
        path: &'t [Step<'t>],
        end: usize,
    ) -> Result<String, LineDiagnostic> {
        if let (Some(name), []) = (self.own_local(head), path) {
            self.out.replace(start..end, "do");
            return Ok(name.to_owned());
        }
        self.out.insert(start, "do local __tallow_owner =");
        self.expression(head, Use::Value).and_then(|()| self.steps(path))?;
        Ok("__tallow_owner".to_owned())
    }

    fn position(&mut self, owner: &str, dot: usize, operator: &Span) -> String {
        let (sum, closer) = match &self.tree.tokens.source[operator.start..operator.end - 1] {
            "" => (String::new(), ""),
            sign => (format!("{owner}.position {sign} ("), ")"),
        };
        self.out.replace(dot..operator.end, &format!("local __tallow_value = {sum}"));
        // Written with `not`, so that NaN is refused too.
        let doubt = match self.can_use("type") && self.can_use("vector") {
            true => "type(__tallow_value) ~= \"vector\" or not (vector.dot(__tallow_value, __tallow_value) < 1e18)",
            false => "true",
        };
        format!(
            "{closer} if {doubt} then __tallow_position({owner}, __tallow_value) end {owner}.position = __tallow_value end"
        )
    }

    /// Writes the `[key]` of a single target. `reported` is the operator, if the runtime is to hear of the store.
    fn keyed(
        &mut self,
        owner: &str,
        brackets: Span,
        key: &'t Expr<'t>,
        reported: Option<&Span>,
    ) -> Result<String, LineDiagnostic> {
        let name = self.own_local(key).unwrap_or("__tallow_index");
        let mut rest = brackets.clone();
        if self.own_local(key).is_none() {
            self.out.replace(brackets.start..brackets.start + 1, "local __tallow_index =");
            self.expression(key, Use::Value)?;
            rest.start = brackets.end - 1;
        }
        if let Some(operator) = reported {
            self.out.replace(rest.start..operator.end, "local __tallow_value =");
            let store = format!("__tallow_store({owner}, {name}, __tallow_value)");
            return Ok(format!("if not {store} then {owner}[{name}] = __tallow_value end end"));
        }
        self.out.replace(rest, &format!("{} {owner}[{name}]", self.numbering(name)));
        Ok("end".to_owned())
    }

    /// A statement that gives the value of a local its number, if it needs one.
    fn numbering(&self, name: &str) -> String {
        let doubt = match self.can_use("type") {
            true => format!("type({name}) ~= \"number\" and type({name}) ~= \"string\""),
            false => "true".to_owned(),
        };
        format!("if {doubt} then __tallow_key({name}) end")
    }
}
