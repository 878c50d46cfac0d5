//! Turns a function that waits into one that can be entered again at any of its waits.
//!
//! The body keeps its shape and its real locals. While `at` is not 0 it is seeking that wait: plain statements are
//! skipped, and a block is entered only if the wait is inside, without a look at its condition. The wait loads the
//! locals and sets `at` to 0, and the code runs on as written. Leaving out the `__tallow_` of each new name:
//!
//! ```text
//! while self.on do         while at ~= 0 or (self.on) do
//!     local n = count()        local n; if at == 0 then n = count() end
//!     wait(n)                  if at == 1 then at = 0; n = frame["n"]
//!                              elseif at == 0 then local a, b = n; frame["n"] = n; return 1, a, b end
//!     print(n)                 print(n)
//! end                      end
//! ```

mod body;
mod frame;

use std::collections::{HashMap, HashSet};

use super::emit::{Emitter, Place};
use super::tree::{Definition, Function, Kind, LocalId, Node, Tree};
use super::{Note, TaskInfo};
use body::Body;

/// Matching waits after an edit takes time by the square of their number.
pub const MAX_WAITS: usize = 1000;

/// Writes the function that starts the task, then its body, then the call that tells the runtime of both.
pub fn define<'t>(emitter: &mut Emitter<'t>, definition: &Definition<'t>) -> Result<(), Note> {
    let (tree, statement, function) = (emitter.tree, definition.statement, definition.function);
    if function.body.waits.len() > MAX_WAITS {
        let message = format!("a function can have {MAX_WAITS} waits at most: split it, and `wait` for each part");
        return Err(tree.tokens.note(statement.span.start, message));
    }
    let variables = variables(tree, function);
    match &statement.kind {
        // The body moves after this statement, where the new local would hide what the body means by that name.
        Kind::Local { head, locals, named: false, .. } if variables.contains_key(definition.last_name()) => {
            emitter.rename(locals[0]);
            emitter.out.replace(head.clone(), &format!("local {} =", emitter.name(locals[0])));
        }
        Kind::Assign { targets, .. } => emitter.expressions(targets)?,
        _ => {}
    }

    let index = emitter.tasks.len() + 1;
    let parameters: Vec<_> = function.parameters.iter().map(|&local| tree.locals[local].name).collect();
    let owner = if parameters.first() == Some(&"self") { "self" } else { "nil" };
    let arguments = [&[owner], &parameters[..]].concat().join(", ");
    // The body is declared as a field so that stack traces give it the author's name.
    let body = format!("__tallow_defined.{}", definition.last_name());
    let opening = format!(
        "return __tallow_start(__tallow_defined[{index}], {arguments}) end \
         do {}function {body}(__tallow_frame, __tallow_at: number, __tallow_values) do",
        function.attributes
    );
    emitter.out.insert(function.body.span.start, &opening);

    let clashing = variables.into_iter().filter(|(_, meanings)| meanings.len() > 1).map(|(name, _)| name).collect();
    emitter.place = Place::Task;
    let waits = Body::write(emitter, function, clashing)?;
    emitter.place = Place::File;

    let root = definition.root.map_or(definition.path[0], |local| emitter.name(local));
    let outer = [&[root], &definition.path[1..]].concat().join(".");
    let closing = format!("end return 0 end __tallow_defined[{index}] = __tallow_task({index}, {body}, {outer})");
    emitter.out.insert(function.body.span.end, &closing);

    let namesakes = emitter.namesakes.entry(definition.name()).or_default();
    let name = numbered(&definition.name(), *namesakes);
    *namesakes += 1;
    emitter.tasks.push(TaskInfo { name, line: tree.tokens.line(statement.span.start), waits });
    Ok(())
}

/// Every name that the function declares or mentions, with the variables it stands for.
fn variables<'t>(tree: &'t Tree, function: &'t Function) -> HashMap<&'t str, HashSet<Option<LocalId>>> {
    let mut variables: HashMap<_, HashSet<_>> = HashMap::new();
    for local in function.locals.clone() {
        variables.entry(tree.locals[local].name).or_default().insert(Some(local));
    }
    for statement in &function.body.statements {
        Node::Statement(statement).names(&mut |name| {
            variables.entry(name.text).or_default().insert(name.local);
        });
    }
    variables
}

/// Tells a name from the `earlier` ones that are spelt the same.
fn numbered(name: &str, earlier: usize) -> String {
    if earlier == 0 { name.to_owned() } else { format!("{name}#{}", earlier + 1) }
}
