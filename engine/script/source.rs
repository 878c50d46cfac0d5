//! Texts once they are compiled. A text is kept for as long as any code or state has a function of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Lua, Table};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::errors::{self, RUNTIME_CHUNK};
use super::host::Host;
use super::rewrite::{self, Chunk, LineDiagnostic, Outline};
use super::vm::{self, Bytecode, Function, LayoutError, Prototype, Value};
use crate::core::data::Shared;

/// All that a [`Source`] is compiled from.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct SourceText {
    /// The same for every version of one script: "game:ai/patrol", in lower case.
    pub key: String,
    /// What errors call it: "game:scripts/ai/patrol.lua".
    pub chunk: String,
    pub kind: Chunk,
    pub text: String,
}

pub(crate) struct Source {
    /// Its place in [`Sources::chunks`], and the label of its prototypes.
    pub id: usize,
    pub text: SourceText,
    pub outline: Outline,
    /// For each function of the outline, unless the compiler found that it is never made.
    code: Vec<Option<Bytecode>>,
    /// Each function's place in the outline, by its number among those that Luau compiled.
    outlined: FxHashMap<usize, usize>,
    /// The code of the closures that the rewriter adds.
    scopes: Vec<Bytecode>,
    pub mentions_weak_mode: bool,
}

impl Source {
    pub(crate) fn code(&self, function: usize) -> Result<&Bytecode, LayoutError> {
        self.code.get(function).and_then(Option::as_ref).ok_or(LayoutError("a function"))
    }

    /// The names of the upvalues of a closure that `__tallow_scope` was given.
    pub(crate) fn scope_names(&self, scope: Value) -> Vec<String> {
        let index = scope.function().and_then(Function::prototype).map(|prototype| prototype.index());
        let code = self.scopes.iter().filter(|code| Some(code.index()) == index);
        code.flat_map(Bytecode::upvalues).map(|upvalue| upvalue.name.clone()).collect()
    }
}

pub(crate) type SourceMap = FxHashMap<usize, Arc<Source>>;

/// The source of a function that a script wrote, and its place in the outline.
pub(crate) fn locate<'s>(sources: &'s SourceMap, function: Function) -> Option<(&'s Arc<Source>, usize)> {
    locate_code(sources, function.prototype()?)
}

pub(crate) fn locate_code<'s>(sources: &'s SourceMap, prototype: Prototype) -> Option<(&'s Arc<Source>, usize)> {
    let source = sources.get(&prototype.label())?;
    Some((source, *source.outlined.get(&prototype.index())?))
}

pub(crate) struct Sources {
    pub known: SourceMap,
    /// The compiled chunks. They never run, so no closure is shared between two evaluations of one `function`.
    pub chunks: Table,
    /// Those of which the state may have a function, by `id`. An image of the heap holds them, so that they stay known.
    pub in_play: Shared<BTreeMap<usize, Arc<Source>>>,
    /// Rises when one comes or goes, and when scripts load. An older image of the heap cannot be put back.
    pub revision: u64,
    by_hash: FxHashMap<u64, usize>,
    last_id: usize,
    /// How many were known after the last [`Sources::prune`].
    kept: usize,
}

impl Sources {
    pub(crate) fn new(lua: &Lua) -> mlua::Result<Sources> {
        let (known, in_play, by_hash) = Default::default();
        Ok(Sources { known, chunks: lua.create_table()?, in_play, revision: 0, by_hash, last_id: 0, kept: 0 })
    }

    /// Lets go of those that nothing else holds. `in_play` are the sources of a graph of all the state.
    pub(crate) fn prune(&mut self, in_play: &[Arc<Source>]) -> mlua::Result<()> {
        self.in_play = BTreeMap::from_iter(in_play.iter().map(|source| (source.id, source.clone()))).into();
        for (id, _) in self.known.extract_if(|_, source| Arc::strong_count(source) == 1) {
            self.revision += 1;
            self.chunks.raw_set(id, mlua::Value::Nil)?;
        }
        self.by_hash.retain(|_, id| self.known.contains_key(id));
        self.kept = self.known.len();
        Ok(())
    }

    pub(crate) fn has_grown(&self) -> bool {
        self.known.len() > 2 * self.kept + 64
    }
}

/// Level 2 would inline small functions, and lose them from stacks. The names of locals are what state goes by.
pub(super) fn plain_compiler() -> Compiler {
    Compiler::new().set_optimization_level(1).set_debug_level(2)
}

fn compiler(host: &Host) -> Compiler {
    plain_compiler()
        .set_type_info_level(1)
        .set_mutable_globals(host.runtime().live_globals.clone())
        .set_disabled_builtins(["tostring", "rawset"].into_iter().chain(super::sandbox::NAN_WRITERS))
}

fn syntax_diagnostic(error: mlua::Error) -> LineDiagnostic {
    let text = errors::message_of(&error);
    let placed =
        text.split_once(": ").and_then(|(place, message)| Some((place.rsplit(':').next()?.parse().ok()?, message)));
    placed.map_or(LineDiagnostic { line: 0, message: text.clone() }, |(line, message)| LineDiagnostic {
        line,
        message: message.to_owned(),
    })
}

/// Compiles a text, and only ever as text: Luau does not check bytecode.
pub(super) fn compile(lua: &Lua, host: &Host, text: &SourceText) -> Result<Arc<Source>, LineDiagnostic> {
    let source = find_or_compile(lua, host, text)?;
    let in_play = &mut host.sources.borrow_mut().in_play;
    #[expect(clippy::map_entry, reason = "an entry would copy a map that snapshots share")]
    if !in_play.contains_key(&source.id) {
        in_play.insert(source.id, source.clone());
    }
    Ok(source)
}

fn find_or_compile(lua: &Lua, host: &Host, text: &SourceText) -> Result<Arc<Source>, LineDiagnostic> {
    let hash = crate::core::data::Digest::default().bytes(text.chunk.as_bytes()).bytes(text.text.as_bytes()).0;
    let known = |sources: &Sources| sources.known.get(sources.by_hash.get(&hash)?).cloned();
    if let Some(source) = known(&host.sources.borrow()).filter(|source| source.text == *text) {
        return Ok(source);
    } else if text.chunk.starts_with(RUNTIME_CHUNK) {
        return Err(LineDiagnostic { line: 0, message: "that name is the engine's".to_owned() });
    }
    rewrite::check_limits(&text.text)?;
    // Luau's own parser goes first, for its messages.
    compiler(host).compile(&text.text).map_err(syntax_diagnostic)?;
    let (rewritten, outline) = rewrite::rewrite(&text.text, text.kind, &text.key)?;
    host.sources.borrow_mut().revision += 1;
    // mlua would try a text that does not compile once more, and leave a userdata in the heap: see `Machine::seal`.
    let compiled = compiler(host).compile(rewritten).map_err(syntax_diagnostic)?;
    let chunk = lua.load(compiled).set_name(format!("={}", text.chunk)).set_mode(ChunkMode::Binary);
    let chunk = chunk.into_function().map_err(syntax_diagnostic)?;
    #[cfg(not(target_os = "emscripten"))]
    if text.kind == Chunk::File {
        vm::jit::compile(lua, &chunk).map_err(syntax_diagnostic)?;
    }

    let sources = &mut *host.sources.borrow_mut();
    sources.last_id += 1;
    let id = sources.last_id;
    let compiled = vm::with_heap(lua, &chunk, |call| {
        let chunk = call.argument(0).function().and_then(Function::prototype).ok_or(LayoutError("a function"))?;
        chunk.family().iter().for_each(|prototype| prototype.set_label(id));
        Ok(Bytecode::of_chunk(chunk))
    });
    let outlined = FxHashMap::from_iter(outline.functions.iter().enumerate().map(|(place, it)| (it.compiled, place)));
    let (mut code, mut scopes) = (Vec::from_iter(outline.functions.iter().map(|_| None)), Vec::new());
    for function in compiled.map_err(syntax_diagnostic)? {
        match outlined.get(&function.index()) {
            Some(place) => code[*place] = Some(function),
            None => scopes.push(function),
        }
    }
    sources.chunks.raw_set(id, chunk).map_err(syntax_diagnostic)?;
    let mentions_weak_mode = text.text.contains("__mode");
    let source = Arc::new(Source { id, text: text.clone(), outline, code, outlined, scopes, mentions_weak_mode });
    sources.by_hash.insert(hash, id);
    sources.known.insert(id, source.clone());
    Ok(source)
}

/// Makes a function that runs a text with these globals.
pub(super) fn instantiate(lua: &Lua, host: &Host, source: &Source, globals: &Table) -> mlua::Result<mlua::Function> {
    let (chunks, made) = (host.sources.borrow().chunks.clone(), lua.create_table_with_capacity(1, 0)?);
    vm::with_heap(lua, (chunks, globals, &made), |call| {
        let chunk = call.table(0)?.get(Value::Number(source.id as f64)).function().and_then(Function::prototype);
        if source.text.kind != Chunk::Foreign {
            call.table(1)?.trust_as_globals();
        }
        let closure = call.heap.closure(chunk.ok_or(LayoutError("a function"))?, source.code(0)?, call.table(1)?)?;
        call.table(2)?.set_item(call.heap, 0, Value::Function(closure))
    })?;
    made.raw_get(1)
}
