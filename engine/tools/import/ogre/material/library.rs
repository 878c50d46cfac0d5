//! Every block of every script in the folders, and inheritance between them.

use std::cell::Cell;
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use super::script::{Block, Line};
use crate::tools::import::ogre::folders::{bare_name, distance, file_name};

/// Parents and nested blocks together.
const MAX_DEPTH: usize = 64;
/// Blocks that each inherit twice from the one before grow as a power of two, so the work is counted.
const MAX_STEPS: usize = 2_000_000;
/// The blocks that are read; the others' parents need not be there.
const KINDS: [&str; 4] = ["material", "technique", "pass", "texture_unit"];

/// What is wrong, and on which line.
pub(crate) type ParseError = (Line, String);

#[derive(Default)]
pub(crate) struct Library {
    /// The top-level blocks, file by file.
    pub blocks: Vec<Block>,
    /// By lower-case name, without those that repeat an earlier one in their file.
    named: HashMap<String, Vec<usize>>,
    /// Each file's lines outside blocks.
    preambles: HashMap<Rc<Path>, Vec<Line>>,
    steps: Cell<usize>,
}

impl Library {
    pub(crate) fn add(&mut self, script: Block) {
        self.preambles.insert(script.header.file, script.lines);
        for block in script.children {
            let namesakes = self.named.entry(block.name.to_lowercase()).or_default();
            let latest = namesakes.iter().rev().map(|&id| &self.blocks[id]);
            let mut in_file = latest.take_while(|other| other.header.file == block.header.file);
            if !in_file.any(|other| other.is(&block.header.key) && other.name == block.name) {
                namesakes.push(self.blocks.len());
            }
            self.blocks.push(block);
        }
    }

    /// Of several with a name: one in the same file, else in a file that it imports, else the nearest.
    pub(crate) fn find(&self, kind: &str, name: &str, from: &Path, other_than: Option<&Line>) -> Option<usize> {
        let imports = self.preambles.get(from).into_iter().flatten().filter(|line| &*line.key == "import");
        let is_imported = |file: &Path| {
            let mut named = imports.clone().filter_map(|line| line.values.last());
            named.any(|written| bare_name(written).eq_ignore_ascii_case(&file_name(file)))
        };
        let is_excluded = |header: &Line| other_than.is_some_and(|it| Rc::ptr_eq(&it.values, &header.values));
        let candidates = self.named.get(&name.to_lowercase())?.iter().map(|&id| (id, &self.blocks[id]));
        let candidates = candidates.filter(|(_, block)| block.is(kind) && !is_excluded(&block.header));
        let best = candidates.min_by_key(|(_, block)| {
            let file = &*block.header.file;
            (*block.name != *name, file != from, !is_imported(file), distance(from, file))
        });
        best.map(|(id, _)| id)
    }

    /// A block with all that it inherits, and its variables replaced.
    pub(crate) fn resolve(&self, id: usize) -> Result<Block, ParseError> {
        let mut block = self.inherit(&self.blocks[id], 0)?;
        let variables = self.with_variables(&Variables::new(), &self.preambles[&block.header.file])?;
        self.substitute(&mut block, &variables)?;
        Ok(block)
    }

    fn spend(&self, steps: usize, at: &Line) -> Result<(), ParseError> {
        self.steps.set(self.steps.get() + steps);
        match self.steps.get() > MAX_STEPS {
            true => Err((at.clone(), format!("with all that they inherit, the scripts exceed {MAX_STEPS} lines"))),
            false => Ok(()),
        }
    }

    fn inherit(&self, block: &Block, depth: usize) -> Result<Block, ParseError> {
        let Block { header, name, parent, is_abstract, lines, children } = block;
        let refuse = |message: String| (header.clone(), message);
        if depth > MAX_DEPTH {
            return Err(refuse(format!("\"{name}\" inherits from itself, or through over {MAX_DEPTH} blocks")));
        }
        self.spend(1 + lines.len(), header)?;
        let children = children.iter().map(|child| self.inherit(child, depth + 1)).collect::<Result<_, _>>()?;
        let (name, lines) = (name.clone(), lines.clone());
        let own = Block { header: header.clone(), name, parent: None, is_abstract: *is_abstract, lines, children };
        let Some(parent) = parent.as_ref().filter(|_| KINDS.contains(&&*header.key)) else { return Ok(own) };
        match self.find(&header.key, parent, &header.file, Some(header)) {
            Some(id) => {
                let mut merged = self.inherit(&self.blocks[id], depth + 1)?;
                (merged.header, merged.name) = (own.header.clone(), own.name.clone());
                self.overlay(&mut merged, &own)?;
                Ok(merged)
            }
            None if &**parent == super::BUILT_IN => Ok(own),
            None => Err(refuse(format!("its parent \"{parent}\" is in no script of the folders imported"))),
        }
    }

    /// Later lines win, so the derived block's go last. Its blocks pair with the parent's by name, or by order if they
    /// have none.
    fn overlay(&self, parent: &mut Block, derived: &Block) -> Result<(), ParseError> {
        self.spend(derived.lines.len() + derived.children.len() * (1 + parent.children.len()), &derived.header)?;
        parent.lines.extend(derived.lines.iter().cloned());
        let mut is_free = vec![true; parent.children.len()];
        let (named, unnamed): (Vec<&Block>, Vec<&Block>) = derived.children.iter().partition(|it| !it.name.is_empty());
        let mut added = Vec::new();
        for child in named.into_iter().chain(unnamed) {
            let mut alike = (0..is_free.len()).filter(|&index| parent.children[index].is(&child.header.key));
            let pairs: Vec<usize> = match &*child.name {
                "" => alike.find(|&index| is_free[index]).into_iter().collect(),
                pattern => alike.filter(|&index| matches(pattern, &parent.children[index].name)).collect(),
            };
            let is_wildcard = child.name.contains('*');
            if pairs.is_empty() && !is_wildcard {
                added.push(child);
            }
            for index in pairs {
                is_free[index] &= is_wildcard;
                self.overlay(&mut parent.children[index], child)?;
            }
        }
        added.sort_by_key(|child| std::ptr::from_ref(*child));
        for child in added {
            self.spend(size(child), &child.header)?;
            parent.children.push(child.clone());
        }
        Ok(())
    }

    fn with_variables(&self, outer: &Variables, lines: &[Line]) -> Result<Variables, ParseError> {
        let mut variables = outer.clone();
        for line in lines.iter().filter(|line| &*line.key == "set") {
            self.spend(1, line)?;
            if let Some((name, value)) = line.values.split_first() {
                variables.insert(name.as_str().into(), value.join(" ").into());
            }
        }
        Ok(variables)
    }

    fn substitute(&self, block: &mut Block, outer: &Variables) -> Result<(), ParseError> {
        self.spend(outer.len(), &block.header)?;
        let variables = self.with_variables(outer, &block.lines)?;
        block.lines.retain(|line| &*line.key != "set");
        for line in block.lines.iter_mut().filter(|line| line.values.iter().any(|word| word.starts_with('$'))) {
            let mut values = Vec::new();
            for word in line.values.iter() {
                match variables.get(word.as_str()) {
                    Some(value) => {
                        self.spend(value.len(), line)?;
                        values.extend(value.split_whitespace().map(str::to_owned));
                    }
                    None => values.push(word.clone()),
                }
            }
            line.values = values.into();
        }
        block.children.iter_mut().try_for_each(|child| self.substitute(child, &variables))
    }
}

type Variables = HashMap<Rc<str>, Rc<str>>;

fn size(block: &Block) -> usize {
    1 + block.lines.len() + block.children.iter().map(size).sum::<usize>()
}

/// `*` stands for any run of characters.
fn matches(pattern: &str, name: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = name.strip_prefix(first).and_then(|name| name.strip_suffix(last));
    let after = |name: &'_ str, part| name.find(part).map(|at| at + str::len(part));
    inner.and_then(|name| middle.split('*').try_fold(name, |name, part| Some(&name[after(name, part)?..]))).is_some()
}
