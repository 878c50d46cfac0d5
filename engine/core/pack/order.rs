//! Decides which mods can be in play together, and in what order they load.

use std::collections::{BTreeMap, BTreeSet};

use super::{Pack, Stack};
use crate::core::data::{DataError, Diagnostic};

/// By lower-case name.
type Mods = BTreeMap<String, Pack>;

/// Why a mod is not in play, with the name of the other pack.
#[derive(Clone, Debug)]
pub(crate) enum LeftOut {
    Needs(String),
    /// The other is there, in a version that will not do.
    NeedsOtherVersion(String),
    Conflicts(String),
}

/// Two packs that cannot both be in play.
struct Clash {
    /// The lower-case names of the mod that gives way, and of the other.
    loser: String,
    winner: String,
    reason: LeftOut,
    diagnostic: Diagnostic,
}

impl Stack {
    /// Puts these mods above the standard pack and the game.
    pub(super) fn add_mods(&mut self, mut waiting: Mods, diagnostics: &mut Vec<Diagnostic>) {
        let (base, mut clashed) = (self.packs.len(), BTreeSet::new());
        loop {
            while let Some(name) = waiting.keys().find(|name| self.unmet_dependency(&waiting[*name]).is_none()).cloned()
            {
                self.packs.extend(waiting.remove(&name));
            }
            let Some(Clash { loser, reason, diagnostic, .. }) = self.next_clash() else { break };
            waiting.extend(self.take_mods(base));
            self.left_out.extend(waiting.remove(&loser).map(|pack| (pack.place, reason)));
            diagnostics.push(diagnostic);
            clashed.insert(loser);
        }
        let mut left_out = Vec::new();
        for pack in self.game().into_iter().chain(waiting.values()) {
            let Some(name) = self.unmet_dependency(pack) else { continue };
            let (wanted, lower) = (&pack.manifest.depends[name], name.to_lowercase());
            let why = match self.pack(name) {
                Some(other) => format!("version {} is installed", other.manifest.version),
                None if clashed.contains(&lower) => "it is left out itself".to_owned(),
                None if waiting.contains_key(&lower) => {
                    "it is left out itself, or the two depend on each other".to_owned()
                }
                None => "it is not installed".to_owned(),
            };
            let consequence = if pack.is_mod() { "; this mod is left out" } else { "" };
            let error = DataError::new(format!("needs {name} {wanted}, but {why}{consequence}"));
            diagnostics.push(pack.blame(&error.at(name).at("depends")));
            let reason = if self.pack(name).is_some() { LeftOut::NeedsOtherVersion } else { LeftOut::Needs };
            left_out.extend(pack.is_mod().then(|| (pack.place.clone(), reason(name.clone()))));
        }
        self.left_out.extend(left_out);
        let mods = self.take_mods(base);
        self.packs.extend(in_order(mods, diagnostics));
    }

    fn take_mods(&mut self, base: usize) -> Mods {
        self.packs.drain(base..).map(|pack| (pack.manifest.name.to_lowercase(), pack)).collect()
    }

    fn unmet_dependency<'a>(&self, pack: &'a Pack) -> Option<&'a String> {
        let mut depends = pack.manifest.depends.iter();
        let unmet_dependency =
            depends.find(|(name, wanted)| !self.pack(name).is_some_and(|it| wanted.matches(&it.manifest.version)));
        unmet_dependency.map(|(name, _)| name)
    }

    /// No mod gives way to one that has to go itself, unless they are in a circle. There the last in order goes.
    fn next_clash(&self) -> Option<Clash> {
        let mut all = Vec::from_iter(self.packs.iter().flat_map(|pack| self.clashes_of(pack)));
        let settled = all.iter().position(|clash| all.iter().all(|other| other.loser != clash.winner));
        settled.or(all.len().checked_sub(1)).map(|index| all.swap_remove(index))
    }

    /// The pack that names the other gives way, unless it is the game.
    fn clashes_of(&self, pack: &Pack) -> Vec<Clash> {
        let manifest = &pack.manifest;
        let listed = [("optional", &manifest.optional), ("conflicts", &manifest.conflicts)];
        let entries = listed.into_iter().flat_map(|(key, packs)| packs.0.iter().map(move |entry| (key, entry)));
        let clashes = entries.filter_map(|(key, (name, versions))| {
            let other = self.pack(name).filter(|other| other.place != pack.place)?;
            let (version, is_conflict) = (&other.manifest.version, key == "conflicts");
            // To Cargo's rules, no requirement covers a pre-release that it does not name.
            if (versions.matches(version) || versions.comparators.is_empty()) != is_conflict {
                return None;
            }
            let (loser, winner) = if pack.is_mod() { (pack, other) } else { (other, pack) };
            let what = match is_conflict {
                true => format!("cannot be played together with {name} {version}"),
                false => format!("works with {name} {versions} or without it, but version {version} is installed"),
            };
            let who = if pack.is_mod() { "this mod" } else { name };
            let reason = if is_conflict || !pack.is_mod() { LeftOut::Conflicts } else { LeftOut::NeedsOtherVersion };
            loser.is_mod().then(|| Clash {
                loser: loser.manifest.name.to_lowercase(),
                winner: winner.manifest.name.to_lowercase(),
                reason: reason(winner.manifest.name.clone()),
                diagnostic: pack.blame(&DataError::new(format!("{what}; {who} is left out")).at(name).at(key)),
            })
        });
        clashes.collect()
    }
}

/// Each after those that it names, and otherwise by name. Their `depends` must have no circle.
fn in_order(mut mods: Mods, diagnostics: &mut Vec<Diagnostic>) -> Vec<Pack> {
    // For each mod, those that are yet to load before it, with the key that says so.
    let mut earlier = BTreeMap::<String, BTreeMap<String, &str>>::new();
    for (name, Pack { manifest, .. }) in &mods {
        let after = manifest.after.iter().map(|other| (other, "after"));
        let optional = manifest.optional.0.keys().map(|other| (other, "optional"));
        let named = after.chain(optional).chain(manifest.depends.keys().map(|other| (other, "depends")));
        let named = named.map(|(other, key)| (other.to_lowercase(), key));
        earlier.insert(name.clone(), named.filter(|(other, _)| mods.contains_key(other)).collect());
    }
    let mut ordered = Vec::new();
    while !mods.is_empty() {
        if let Some(name) = earlier.iter().find(|(_, others)| others.is_empty()).map(|(name, _)| name.clone()) {
            earlier.remove(&name);
            earlier.values_mut().for_each(|others| _ = others.remove(&name));
            ordered.extend(mods.remove(&name));
            continue;
        }
        let mut circle = circle_in(&earlier);
        let key_at = |at: usize| earlier[&circle[at]][&circle[(at + 1) % circle.len()]];
        let weakest = (0..circle.len()).min_by_key(|at| (key_at(*at) == "depends", key_at(*at) != "after"));
        let (key, weakest) = weakest.map(|at| (key_at(at), at)).unwrap_or_default();
        circle.rotate_left(weakest);
        circle.push(circle[0].clone());
        let (own, other, chain) = (&circle[0], &circle[1], circle.join(" after "));
        let message = format!("these mods wait for one another in a circle: {chain}; {own} does not wait for {other}");
        diagnostics.push(mods[own].blame(&DataError::new(message).at(key)));
        earlier.entry(own.clone()).or_default().remove(other);
    }
    ordered
}

/// Some mods of which each waits for the next, and the last for the first. Every mod must be waiting for one.
fn circle_in(earlier: &BTreeMap<String, BTreeMap<String, &str>>) -> Vec<String> {
    let mut path = Vec::<String>::new();
    for name in std::iter::successors(earlier.keys().next(), |name| earlier[*name].keys().next()) {
        if let Some(start) = path.iter().position(|seen| seen == name) {
            return path.split_off(start);
        }
        path.push(name.clone());
    }
    path
}
