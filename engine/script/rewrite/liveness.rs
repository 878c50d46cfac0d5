//! Works out which locals a task can still read after each of its waits.

use std::collections::BTreeMap;

use super::tree::{Block, Expr, Function, Kind, LocalId, Name, Node, Statement};

/// For each wait, the function's locals that some path from it reads before assigning them.
pub fn live_at_waits(function: &Function) -> Vec<Vec<LocalId>> {
    let mut flow = Flow { points: vec![Point::default()], readers: BTreeMap::new() };
    flow.block(&function.body, EXIT, Loop { again: EXIT, out: EXIT });

    let mut live = vec![Vec::new(); function.body.waits.len()];
    let mut last_seen = vec![None; flow.points.len()];
    for (&local, readers) in flow.readers.range(function.locals.clone()) {
        let mut pending = readers.clone();
        while let Some(index) = pending.pop() {
            if last_seen[index].replace(local) == Some(local) {
                continue;
            }
            let point = &flow.points[index];
            if let Some(wait) = point.resumes {
                live[wait].push(local);
            }
            pending.extend(point.earlier.iter().filter(|&&earlier| !flow.points[earlier].assigns.contains(&local)));
        }
    }
    live
}

const EXIT: usize = 0;

/// A step of the function, which reads and then assigns.
#[derive(Default)]
struct Point {
    assigns: Vec<LocalId>,
    /// The points that lead here.
    earlier: Vec<usize>,
    /// The wait that goes on from here.
    resumes: Option<usize>,
}

/// Where `continue` and `break` lead.
#[derive(Clone, Copy)]
struct Loop {
    again: usize,
    out: usize,
}

/// Built from the end: each method is told the point that follows its code, and returns the first point of it.
struct Flow {
    points: Vec<Point>,
    readers: BTreeMap<LocalId, Vec<usize>>,
}

impl Flow {
    fn block(&mut self, block: &Block, next: usize, within: Loop) -> usize {
        block.statements.iter().rev().fold(next, |next, statement| self.statement(statement, next, within))
    }

    fn statement(&mut self, statement: &Statement, next: usize, within: Loop) -> usize {
        match &statement.kind {
            Kind::Local { locals, values, named, .. } => {
                // A local function is in scope in its own body.
                if *named {
                    let body = self.point(values, &[], &[next]);
                    return self.point([], locals, &[body]);
                }
                let declare = self.point([], locals, &[next]);
                self.values(statement, values, declare)
            }
            Kind::Assign { targets, operator, values } => {
                let compound = operator.as_ref().is_some_and(|operator| operator.len() > 1);
                let replaced = |target: &Expr| match target {
                    Expr::Name(Name { local, .. }) if !compound => *local,
                    _ => None,
                };
                let assigns: Vec<_> = targets.iter().filter_map(replaced).collect();
                let assign = self.point(targets.iter().filter(|target| replaced(target).is_none()), &assigns, &[next]);
                self.values(statement, values, assign)
            }
            Kind::Call(call) => self.values(statement, std::slice::from_ref(call), next),
            Kind::Return(values) => self.values(statement, values, EXIT),
            Kind::Break => within.out,
            Kind::Continue => within.again,
            Kind::Type => next,
            Kind::Do(body) => self.block(body, next, within),
            Kind::If { branches, otherwise } => {
                let last = otherwise.as_ref().map_or(next, |body| self.block(body, next, within));
                branches.iter().rev().fold(last, |failed, branch| {
                    let body = self.block(&branch.body, next, within);
                    self.point([&branch.condition], &[], &[body, failed])
                })
            }
            Kind::While(branch) => self.looped(Some(&branch.condition), &[], &branch.body, next).0,
            Kind::Repeat { body, until } => self.looped(Some(until), &[], body, next).1,
            Kind::For(each) => {
                let (test, _) = self.looped(None, &each.locals, &each.body, next);
                self.point(&each.values, &[], &[test])
            }
        }
    }

    /// Returns the loop's test and the start of its body.
    fn looped(&mut self, condition: Option<&Expr>, locals: &[LocalId], body: &Block, next: usize) -> (usize, usize) {
        let test = self.point(condition, locals, &[next]);
        let body = self.block(body, test, Loop { again: test, out: next });
        self.points[body].earlier.push(test);
        (test, body)
    }

    /// A statement's values are worked out before it waits, and its targets after.
    fn values(&mut self, statement: &Statement, values: &[Expr], mut next: usize) -> usize {
        if statement.kind.wait().is_some() {
            next = self.point([], &[], &[next]);
            self.points[next].resumes = Some(statement.waits.start);
        }
        self.point(values, &[], &[next])
    }

    /// Making a closure counts as reading all that it mentions.
    fn point<'t>(
        &mut self,
        reads: impl IntoIterator<Item = &'t Expr<'t>>,
        assigns: &[LocalId],
        next: &[usize],
    ) -> usize {
        let index = self.points.len();
        self.points.push(Point { assigns: assigns.to_vec(), ..Point::default() });
        for &next in next {
            self.points[next].earlier.push(index);
        }
        for expression in reads {
            Node::Expr(expression).names(&mut |name| {
                if let Some(local) = name.local {
                    self.readers.entry(local).or_default().push(index);
                }
            });
        }
        index
    }
}
