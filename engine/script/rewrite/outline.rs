//! What state needs to know of a script's functions to follow them through an edit, and the matching of them.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::{Context, LiteralCall, match_contexts};

/// What the engine needs to know of a script's text: its functions, waits and calls.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// The file itself, and then its functions in the order in which they start. Saves hold places in this list.
    pub functions: Vec<Function>,
    /// Every local of the file and of its functions.
    pub variables: Vec<Variable>,
    /// The variables that are in scope as the file ends.
    pub file_level: Vec<usize>,
    /// The globals that its top level assigns without a look at what they held.
    pub defines: Vec<String>,
    /// The names of the variables and keys that its top level only ever gives what exists already.
    pub aliases: HashSet<String>,
    /// The name and line of each literal `require("name")` and `extend("name")`.
    pub requires: Vec<(String, u32)>,
    /// Each call of the form `global.name("literal", ...)`.
    pub calls: Vec<LiteralCall>,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    /// What it is assigned to, as `Door:open`, or given to, as `self:after(`; else empty.
    pub label: String,
    /// Its name as a task, if it is one. A second of the same name at the top of the file is `helper#2`.
    pub task: Option<String>,
    pub line: u32,
    /// Its number among the functions that Luau compiles.
    pub compiled: usize,
    /// Of its tokens, so that comments and spacing play no part.
    pub digest: u64,
    /// Among the functions beside it.
    pub context: Context,
    /// The functions that are written directly in it.
    pub children: Vec<usize>,
    /// The variables of the functions around it that it uses, in the order declared.
    pub upvalues: Vec<usize>,
    pub takes_self: bool,
    pub is_variadic: bool,
    /// In the order written.
    pub waits: Vec<Wait>,
}

/// A `wait`, or a `pcall` around one.
#[derive(Clone, Debug, Default)]
pub struct Wait {
    /// What surrounds it, by which it is matched after an edit.
    pub context: Context,
    /// The function's variables that are in scope, in the order declared.
    pub variables: Vec<usize>,
    /// Of what its statement has before it. Where that is the same, so is what has been worked out by then.
    pub lead: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    /// Of its declaration without the names of locals, so that a new name leaves it the same. 0 if not known.
    pub origin: u64,
    pub initial: Option<Literal>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Nil,
    Bool(bool),
    Number(f64),
    Text(String),
}

impl Function {
    pub(crate) fn is_named(&self) -> bool {
        !self.label.is_empty() && !self.label.ends_with('(')
    }
}

impl Outline {
    /// The name and origin of each of these variables.
    pub fn identify<'o>(&'o self, variables: &[usize]) -> Vec<(&'o str, u64)> {
        variables.iter().map(|it| (&*self.variables[*it].name, self.variables[*it].origin)).collect()
    }

    /// For each function, the one of an edited text that stands for it.
    pub fn match_functions(&self, new: &Outline) -> Vec<Option<usize>> {
        let mut matches = vec![None; self.functions.len()];
        matches[0] = Some(0);
        // A parent comes before its children.
        for (index, parent) in self.functions.iter().enumerate() {
            let Some(counterpart) = matches[index] else { continue };
            let (mut olds, mut news) = (parent.children.clone(), new.functions[counterpart].children.clone());
            type Round = fn(&Function) -> (&str, u64);
            let rounds: [Round; 3] = [|it| (&it.label, it.digest), |it| (&it.label, 0), |it| ("", it.digest)];
            for key in rounds {
                let keys =
                    [(self, &olds), (new, &news)].map(|(of, all)| all.iter().map(move |it| key(&of.functions[*it])));
                let [before, after] = keys.map(Vec::from_iter);
                // Twins that are word for word the same go in order. Any others are left to their contexts.
                let pairs = pair_up(&before, &after, |key, count| count == 1 || key.1 != 0);
                pairs.iter().for_each(|(old, new)| matches[olds[*old]] = Some(news[*new]));
                let taken = HashSet::<usize>::from_iter(pairs.iter().map(|(_, new)| news[*new]));
                olds.retain(|old| matches[*old].is_none());
                news.retain(|new| !taken.contains(new));
            }
            let contexts =
                [(self, &olds), (new, &news)].map(|(of, all)| all.iter().map(move |it| &of.functions[*it].context));
            let [before, after] = contexts.map(Vec::from_iter);
            for (old, found) in olds.iter().zip(match_contexts(&before, &after)) {
                let was = &self.functions[*old];
                let may_be = |it: &Function| it.label == was.label || !(it.is_named() || was.is_named());
                matches[*old] = found.map(|place| news[place]).filter(|it| may_be(&new.functions[*it]));
            }
        }
        matches
    }
}

/// Pairs, in order, the places of each key that is as often in one list as in the other and is `allowed` that often.
fn pair_up<K: Eq + Hash>(old: &[K], new: &[K], allowed: impl Fn(&K, usize) -> bool) -> Vec<(usize, usize)> {
    let mut places: HashMap<&K, [Vec<usize>; 2]> = HashMap::new();
    for (side, keys) in [old, new].into_iter().enumerate() {
        keys.iter().enumerate().for_each(|(place, key)| places.entry(key).or_default()[side].push(place));
    }
    let even = places.into_iter().filter(|(key, [old, new])| old.len() == new.len() && allowed(key, old.len()));
    even.flat_map(|(_, [old, new])| old.into_iter().zip(new)).collect()
}

/// For each new variable, the old one whose value it takes: that of its name, or else one that is gone and was
/// declared in the same words. Each is a name and a [`Variable::origin`].
pub(crate) fn match_variables(old: &[(&str, u64)], new: &[(&str, u64)]) -> Vec<Option<usize>> {
    let by_name = new.iter().enumerate().map(|(index, (name, _))| {
        let shadowed = new[..index].iter().filter(|(other, _)| other == name).count();
        (0..old.len()).filter(|it| old[*it].0 == *name).nth(shadowed)
    });
    let mut matches = Vec::from_iter(by_name);
    let gone = Vec::from_iter((0..old.len()).filter(|it| !matches.contains(&Some(*it))));
    let come = Vec::from_iter((0..new.len()).filter(|it| matches[*it].is_none()));
    // With no origins to go by, a new name must stand just where the old one did.
    let is_known = old.iter().all(|(_, origin)| *origin != 0);
    let keys = |places: &[usize], of: &[(&str, u64)]| {
        Vec::from_iter(places.iter().map(|it| if is_known { of[*it].1 } else { *it as u64 }))
    };
    for (was, is) in pair_up(&keys(&gone, old), &keys(&come, new), |_, _| true) {
        matches[come[is]] = Some(gone[was]);
    }
    matches
}
