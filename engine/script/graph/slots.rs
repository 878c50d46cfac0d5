//! The registers of a call at a wait, in the terms of its text, so that another text can take them over.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::script::rewrite::{Context, Literal, Outline, match_contexts, match_variables};
use crate::script::source::Source;
use crate::script::vm::Site;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Slot {
    /// By its place among the variables in scope.
    Variable(u8),
    /// One of the three registers of a `for`, by its first variable.
    Loop { variable: u8, is_numeric: bool, part: u8 },
    /// What the statement has worked out so far, in order.
    Temporary(u8),
}

/// The register of each slot. Two slots may have the same.
pub(crate) fn of(outline: &Outline, function: usize, site: &Site) -> Vec<(Slot, u8)> {
    let wait = site.mark.and_then(|mark| outline.functions[function].waits.get(mark as usize));
    let (mut unused, mut slots) = (site.locals.clone(), Vec::new());
    for (place, variable) in (0..).zip(wait.map_or(&[][..], |wait| &wait.variables)) {
        let found = unused.iter().position(|(name, _)| *name == outline.variables[*variable].name);
        slots.extend(found.map(|found| (Slot::Variable(place), unused.remove(found).1)));
    }
    for each in &site.loops {
        let first = slots.iter().find(|(_, register)| *register >= each.base + 2);
        if let Some((Slot::Variable(variable), _)) = first.copied() {
            slots.extend(
                (0..3).map(|part| (Slot::Loop { variable, is_numeric: each.is_numeric, part }, each.base + part)),
            );
        }
    }
    let unnamed = Vec::from_iter(site.kept.iter().filter(|register| !slots.iter().any(|(_, of)| of == *register)));
    slots.extend((0..).zip(unnamed).map(|(place, register)| (Slot::Temporary(place), *register)));
    slots
}

/// A wait of an earlier text.
pub(crate) struct EarlierWait<'e> {
    /// Those of all the waits of its function.
    pub contexts: Vec<&'e Context>,
    pub index: usize,
    /// The names and origins of the variables in scope.
    pub variables: Vec<(&'e str, u64)>,
    /// `None` if it has no temporaries.
    pub lead: Option<u64>,
    /// The place of each slot's value, among whatever values the caller has.
    pub places: FxHashMap<Slot, usize>,
}

/// Where a register's value comes from.
#[derive(Clone)]
pub(crate) enum RegisterSource {
    EarlierWait(usize),
    Literal(Literal),
}

/// How a call goes on in other code.
pub(crate) struct Move {
    pub site: std::sync::Arc<Site>,
    /// For each register that the site keeps.
    pub registers: Vec<RegisterSource>,
}

/// Finds the wait of `function` that stands for an earlier one, or says why there is none.
pub(crate) fn plan(earlier: &EarlierWait, source: &Source, function: usize) -> Result<Move, String> {
    let (outline, waits) = (&source.outline, &source.outline.functions[function].waits);
    let matches = match_contexts(&earlier.contexts, &Vec::from_iter(waits.iter().map(|wait| &wait.context)));
    let index = matches.get(earlier.index).copied().flatten();
    let site = index.and_then(|index| source.code(function).ok()?.marked_site(index as u32));
    let (wait, site) = index.map(|index| &waits[index]).zip(site).ok_or("the wait that it stood at is gone")?;

    let (variables, slots) =
        (match_variables(&earlier.variables, &outline.identify(&wait.variables)), of(outline, function, &site));
    let was = |variable: u8| Some(variables[usize::from(variable)]? as u8);
    let earlier_slot = |slot: Slot| match slot {
        Slot::Variable(variable) => was(variable).map(Slot::Variable),
        Slot::Loop { variable, is_numeric, part } => {
            was(variable).map(|variable| Slot::Loop { variable, is_numeric, part })
        }
        Slot::Temporary(_) => (earlier.lead == Some(wait.lead)).then_some(slot),
    };
    let variable = |slot: Slot| match slot {
        Slot::Variable(place) | Slot::Loop { variable: place, .. } => {
            Some(&outline.variables[wait.variables[usize::from(place)]])
        }
        Slot::Temporary(_) => None,
    };
    let registers = site.kept.iter().map(|register| {
        let mut meanings = slots.iter().filter(|(_, of)| of == register).map(|(slot, _)| *slot);
        let kept = meanings
            .clone()
            .find_map(|slot| earlier.places.get(&earlier_slot(slot)?))
            .copied()
            .map(RegisterSource::EarlierWait);
        let mut named = meanings.clone().filter(|slot| matches!(slot, Slot::Variable(_)));
        let literal = || named.find_map(|slot| variable(slot)?.initial.clone()).map(RegisterSource::Literal);
        let unread = (!site.needed.has(*register)).then_some(RegisterSource::Literal(Literal::Nil));
        kept.or_else(literal).or(unread).ok_or_else(|| match meanings.find_map(variable) {
            Some(variable) => format!("it now needs `{}`, which has no value", variable.name),
            None => "the statement that it stood in has changed".to_owned(),
        })
    });
    Ok(Move { registers: registers.collect::<Result<_, _>>()?, site })
}
