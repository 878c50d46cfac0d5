//! Loads scripts. A reload runs again only the files that changed and those that require them; a file that does
//! not load keeps its last good version or, with none, gives way to the one in the pack below.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Function, Lua, MultiValue, Table, Value as LuaValue};

use super::host::{Host, refuse};
use super::rewrite::{self, LiteralCall, Note, Rewritten, TaskInfo};
use super::{faults, values};
use crate::asset::Assets;
use crate::content::Behaviour;
use crate::data::{Data, Entity, Invalid, Location, Problem, Value};
use crate::pack::{Found, Stack, clean_path};

/// How many files may be waiting on one another's `require`.
const MAX_NESTING: usize = 32;

pub(crate) struct Script {
    /// In lower case: "door" for `scripts/door.lua`, "main@PACK" for a pack's `main.lua`, "test@door" for a test.
    pub name: String,
    pub text: String,
    pub pack: String,
    pub file: String,
    pub hash: u64,
}

impl Script {
    fn chunk(&self) -> String {
        format!("{}:{}", self.pack, self.file)
    }

    pub fn location(&self, line: u32) -> Location {
        let source = line.checked_sub(1).and_then(|index| self.text.lines().nth(index as usize)).unwrap_or_default();
        Location { pack: self.pack.clone(), file: self.file.clone(), line, source: source.trim().to_owned() }
    }
}

pub(crate) struct Module {
    pub script: Rc<Script>,
    pub requires: Vec<(String, u32)>,
    pub calls: Vec<LiteralCall>,
    value: LuaValue,
    behaviour: Option<Behaviour>,
    /// Each of its tasks, as `runtime/tasks` takes it.
    tasks: Vec<Table>,
    /// What it asked for while it loaded, and got.
    needs: Vec<(Request, Rc<Module>)>,
}

impl Module {
    /// Whether it wraps the script of its own name in a pack below.
    pub fn extends_own_name(&self) -> bool {
        self.needs.iter().any(|((_, below), _)| below.is_some())
    }
}

/// A script's name and, for `extend`, the pack below which to look.
type Request = (String, Option<String>);
/// A script's name and its pack.
type Key = (String, String);

/// One loaded version of every script.
#[derive(Default)]
pub(crate) struct Code {
    all: BTreeMap<Key, Rc<Module>>,
    top: BTreeMap<String, Rc<Module>>,
    /// The scripts of which no version has loaded.
    pub broken: BTreeSet<String>,
    /// The packs' own scripts, in load order.
    mains: Vec<String>,
}

impl Code {
    pub fn modules(&self) -> impl Iterator<Item = &Module> {
        self.all.values().map(|module| &**module)
    }

    pub fn behaviours(&self) -> BTreeMap<String, Behaviour> {
        self.top.iter().filter_map(|(name, module)| Some((name.clone(), module.behaviour.clone()?))).collect()
    }

    /// The names whose code is not the same as in `earlier`.
    pub fn changed_since(&self, earlier: &Code) -> Vec<String> {
        let changed =
            self.top.iter().filter(|(name, new)| !earlier.top.get(*name).is_some_and(|old| Rc::ptr_eq(old, new)));
        changed.map(|(name, _)| name.clone()).collect()
    }

    pub fn has(&self, typed: &str) -> bool {
        normal_name("", typed).is_ok_and(|name| self.top.contains_key(&name) || self.broken.contains(&name))
    }

    /// The functions of a script's table, in the order written, and its `scene` if it names one.
    pub fn functions(&self, name: &str) -> (Vec<String>, Option<String>) {
        let Some(table) = self.top.get(name).and_then(|module| module.value.as_table()) else {
            return Default::default();
        };
        let mut functions: Vec<(String, Function)> = table.pairs().flatten().collect();
        functions.sort_by_key(|(name, function)| (function.info().line_defined, name.clone()));
        (functions.into_iter().map(|(name, _)| name).collect(), table.raw_get("scene").ok())
    }

    pub(super) fn member(&self, name: &str, key: &str) -> Option<Function> {
        self.top.get(name)?.value.as_table()?.raw_get(key).ok()
    }

    pub(super) fn pack_of(&self, name: &str) -> Option<String> {
        self.top.get(name).map(|module| module.script.pack.clone())
    }

    pub(super) fn chunk_of(&self, name: &str) -> Option<String> {
        self.top.get(name).map(|module| module.script.chunk())
    }

    /// The behaviours, their places in the order of calls, and the tasks.
    pub(super) fn tables(&self, lua: &Lua) -> mlua::Result<(Table, Table, Table)> {
        let mut behaviours: Vec<_> =
            self.top.iter().filter_map(|(name, it)| Some((name.as_str(), it.value.as_table()?))).collect();
        let order = |table: &Table| table.raw_get::<f64>("order").unwrap_or(0.0);
        let pack = |name: &str| self.mains.iter().position(|main| main == name).unwrap_or(usize::MAX);
        behaviours.sort_by(|a, b| order(a.1).total_cmp(&order(b.1)).then(pack(a.0).cmp(&pack(b.0))));
        let ranks = lua.create_table_from(behaviours.iter().map(|(name, _)| *name).zip(1..))?;
        let tasks = lua.create_table()?;
        for task in self.all.values().flat_map(|module| &module.tasks) {
            if task.contains_key("body")? {
                tasks.set(task.get::<LuaValue>("key")?, task)?;
            }
        }
        Ok((lua.create_table_from(behaviours)?, ranks, tasks))
    }
}

/// A load in progress.
pub(super) struct Session {
    stack: Stack,
    previous: Rc<Code>,
    /// Each script's packs and files, bottom first.
    files: BTreeMap<String, Vec<(String, String)>>,
    done: BTreeMap<Key, Option<Rc<Module>>>,
    running: Vec<Running>,
    problems: Vec<Problem>,
}

struct Running {
    script: Rc<Script>,
    needs: Vec<(Request, Rc<Module>)>,
    /// What it extends.
    base: LuaValue,
}

impl Host {
    fn session<R>(&self, work: impl FnOnce(&mut Session) -> R) -> R {
        work(self.session.borrow_mut().as_mut().expect("files load within a session"))
    }

    fn module_of(&self, chunk: &str) -> Option<Rc<Module>> {
        let is_it = |module: &&Rc<Module>| module.script.chunk() == chunk;
        let loaded =
            self.session.borrow().as_ref().and_then(|session| session.done.values().flatten().find(is_it).cloned());
        loaded.or_else(|| self.code.borrow().all.values().find(is_it).cloned())
    }

    pub fn script(&self, chunk: &str) -> Option<Rc<Script>> {
        let session = self.session.borrow();
        let running = session.iter().flat_map(|session| &session.running).find(|it| it.script.chunk() == chunk);
        running.map(|it| it.script.clone()).or_else(|| Some(self.module_of(chunk)?.script.clone()))
    }

    pub fn starts_task(&self, chunk: &str, line: u32) -> bool {
        self.module_of(chunk)
            .is_some_and(|module| module.tasks.iter().any(|task| task.get::<u32>("line").ok() == Some(line)))
    }
}

pub(super) fn load(lua: &Lua, host: &Host, assets: &Assets, previous: Rc<Code>, with_tests: bool) -> Code {
    let mut files: BTreeMap<String, Vec<(String, String)>> = BTreeMap::new();
    let mut code = Code::default();
    for pack in assets.stack().packs() {
        let pack_name = &pack.manifest.name;
        code.mains.push(format!("main@{}", pack_name.to_lowercase()));
        for (path, file) in pack.files.iter() {
            let name =
                match path.strip_suffix(".lua").or(path.strip_suffix(".luau")).and_then(|stem| stem.split_once('/')) {
                    Some(("scripts", "main")) => format!("main@{}", pack_name.to_lowercase()),
                    Some(("scripts", name)) => name.to_owned(),
                    Some(("tests", name)) if with_tests => format!("test@{}/{name}", pack_name.to_lowercase()),
                    _ => continue,
                };
            let versions = files.entry(name).or_default();
            match versions.last() {
                Some((other, twin)) if other == pack_name => {
                    assets.report(
                        Problem::error(format!("{twin} has the same name; keep one")).at(pack.found(file).location(0)),
                    );
                }
                _ => versions.push((pack_name.clone(), path.clone())),
            }
        }
    }
    let (done, running, problems) = Default::default();
    host.session.replace(Some(Session {
        stack: assets.stack().clone(),
        previous,
        files: files.clone(),
        done,
        running,
        problems,
    }));
    for (name, versions) in files {
        let loaded: Vec<_> =
            versions.iter().filter_map(|(pack, _)| version(lua, host, &(name.clone(), pack.clone()))).collect();
        match loaded.last() {
            Some(top) => _ = code.top.insert(name.clone(), top.clone()),
            None => _ = code.broken.insert(name.clone()),
        }
        code.all.extend(loaded.into_iter().map(|module| ((name.clone(), module.script.pack.clone()), module)));
    }
    host.session.take().into_iter().flat_map(|session| session.problems).for_each(|problem| assets.report(problem));
    code
}

/// The topmost version of a script that loads.
fn resolve(lua: &Lua, host: &Host, (name, below): &Request) -> Result<Rc<Module>, Invalid> {
    let versions = host.session(|session| {
        let known = || session.files.keys().filter(|name| !name.contains('@'));
        session.files.get(name).cloned().ok_or_else(|| Invalid::unknown("script", name, known()))
    })?;
    let end = versions.iter().position(|(pack, _)| Some(pack) == below.as_ref()).unwrap_or(versions.len());
    for (pack, _) in versions[..end].iter().rev() {
        let circle = host.session(|session| {
            let from = session.running.iter().position(|it| (&it.script.name, &it.script.pack) == (name, pack));
            let from = from.or((session.running.len() >= MAX_NESTING).then_some(0))?;
            Some(session.running[from..].iter().map(|it| it.script.name.as_str()).collect::<Vec<_>>().join(" -> "))
        });
        if let Some(circle) = circle {
            return Err(Invalid::new(format!(
                "scripts require one another in a circle, or over {MAX_NESTING} deep: {circle} -> {name}"
            )));
        }
        if let Some(module) = version(lua, host, &(name.clone(), pack.clone())) {
            return Ok(module);
        }
    }
    Err(Invalid::new(if end == 0 {
        format!("no pack below this one has \"{name}\"")
    } else {
        format!("\"{name}\" did not load")
    }))
}

/// One pack's version of a script: as it was if nothing that it is made from changed, else loaded anew.
fn version(lua: &Lua, host: &Host, key: &Key) -> Option<Rc<Module>> {
    if let Some(done) = host.session(|session| session.done.get(key).cloned()) {
        return done;
    }
    let last_good = host.session(|session| session.previous.all.get(key).cloned());
    let script = host.session(|session| {
        let (_, path) = session.files[&key.0].iter().find(|(pack, _)| *pack == key.1)?;
        let found: Found = session.stack.versions(path).find(|found| found.pack == key.1)?;
        let (name, pack, file, hash) = (key.0.clone(), key.1.clone(), found.file.path.clone(), found.file.hash);
        Some(found.text().map(|text| Rc::new(Script { name, text, pack, file, hash })))
    })?;
    let module = script.and_then(|script| {
        host.session(|session| {
            session.running.push(Running { script: script.clone(), needs: Vec::new(), base: LuaValue::Nil })
        });
        let is_current = |old: &&Rc<Module>| {
            let same = |(request, got): &(Request, Rc<Module>)| {
                resolve(lua, host, request).is_ok_and(|now| Rc::ptr_eq(&now, got))
            };
            old.script.hash == script.hash && old.needs.iter().all(same)
        };
        let module =
            last_good.as_ref().filter(is_current).cloned().map_or_else(|| run(lua, host, &script).map(Rc::new), Ok);
        host.session(|session| session.running.pop());
        module
    });
    host.session(|session| {
        let module = module.map_err(|problem| session.problems.push(problem)).ok().or(last_good);
        session.done.insert(key.clone(), module.clone());
        module
    })
}

/// Level 2 would inline small functions, and lose them from stacks.
fn compiler(host: &Host) -> Compiler {
    Compiler::new()
        .set_optimization_level(1)
        .set_type_info_level(1)
        .set_mutable_globals(host.runtime().live_globals.clone())
}

fn prepare(host: &Host, source: &str) -> Result<Rewritten, Note> {
    rewrite::check_limits(source)?;
    // Luau's own parser goes first, for its messages.
    compiler(host).compile(source).map_err(|error| note_of(&error))?;
    rewrite::rewrite(source)
}

fn note_of(error: &mlua::Error) -> Note {
    let text = faults::message_of(error);
    let placed =
        text.split_once(": ").and_then(|(place, message)| Some((place.rsplit(':').next()?.parse().ok()?, message)));
    placed.map_or(Note { line: 0, message: text.clone() }, |(line, message)| Note { line, message: message.to_owned() })
}

/// Compiles a chunk, as text only, with globals of its own.
fn instantiate(lua: &Lua, host: &Host, chunk: &str, text: &str) -> mlua::Result<(Function, Table)> {
    let (globals, meta) = (lua.create_table()?, lua.create_table_from([("__index", &host.runtime().globals)])?);
    globals.set_metatable(Some(meta))?;
    globals.set_safeenv(true);
    let chunk = lua.load(text).set_name(format!("={chunk}")).set_mode(ChunkMode::Text).set_compiler(compiler(host));
    Ok((chunk.set_environment(globals.clone()).into_function()?, globals))
}

fn run(lua: &Lua, host: &Host, script: &Rc<Script>) -> Result<Module, Problem> {
    let at = |Note { line, message }| Problem::error(message).at(script.location(line));
    let Rewritten { text, tasks, requires, calls } = prepare(host, &script.text).map_err(at)?;
    let (chunk, globals) = instantiate(lua, host, &script.chunk(), &text).map_err(|error| at(note_of(&error)))?;
    let phase = |name: &str| host.runtime().phases.get::<Function>(name);
    let outermost = host.meter.is_idle();
    let load = || {
        let tasks = tasks.iter().map(|task| task_table(lua, script, task)).collect::<mlua::Result<Vec<_>>>()?;
        let helpers: MultiValue = phase("helpers")?.call(tasks.clone())?;
        if outermost {
            host.meter.begin_tick();
            host.meter.enter(lua, host.meter.account(&format!("{} as it loads", script.name), true));
        }
        let (ok, value): (bool, LuaValue) = host.runtime().xpcall.call((chunk, &host.runtime().capture, helpers))?;
        let fault = value.as_table().filter(|_| !ok).cloned();
        let fault = if outermost { host.meter.leave(lua, host, fault)? } else { fault };
        if let Some(fault) = fault {
            return faults::to_problem(&fault).map(Err);
        }
        let (needs, base) = host.session(|session| {
            session.running.last_mut().map(|it| (std::mem::take(&mut it.needs), it.base.clone())).unwrap_or_default()
        });
        phase("seal")?.call::<()>((&value, base))?;
        phase("seal")?.call::<()>(globals)?;
        let behaviour = value.as_table().map(|table| declarations(host, script, table)).transpose()?;
        Ok(Ok(Module { script: script.clone(), requires, calls, value, behaviour, tasks, needs }))
    };
    let module = load().map_err(|error: mlua::Error| at(Note { line: 0, message: faults::message_of(&error) }))??;
    match module.behaviour {
        None if script.name.contains('@') && !module.value.is_nil() => {
            Err(at(Note { line: 0, message: "expected it to return a table".into() }))
        }
        _ => Ok(module),
    }
}

fn task_table(lua: &Lua, script: &Script, task: &TaskInfo) -> mlua::Result<Table> {
    let described = serde_json::to_string(&task.waits).map_err(refuse)?;
    let key = format!("{}:{}:{}", script.pack.to_lowercase(), script.name, task.name);
    let texts = [("key", key), ("name", task.name.clone()), ("module", script.name.clone()), ("chunk", script.chunk())];
    let table = lua.create_table_from(texts.into_iter().chain([("described", described)]))?;
    table.set("line", task.line)?;
    table.set("bare", Vec::from_iter(task.waits.iter().map(|wait| wait.bare)))?;
    let spare = |wait: &rewrite::Wait| wait.keeps != task.waits[0].keeps || wait.keeps.len() != wait.needs.len();
    table.set("has_spares", task.waits.iter().any(spare))?;
    table.set("waits", task.waits.iter().map(|wait| wait_table(lua, wait)).collect::<mlua::Result<Vec<_>>>()?)?;
    Ok(table)
}

pub(super) fn wait_table(lua: &Lua, wait: &rewrite::Wait) -> mlua::Result<Table> {
    let set = |keys: &[String]| lua.create_table_from(keys.iter().map(|key| (key.as_str(), true)));
    let table = lua.create_table_from([("keeps", set(&wait.keeps)?), ("needs", set(&wait.needs)?)])?;
    table.set("line", wait.line).map(|()| table)
}

fn declarations(host: &Host, script: &Script, module: &Table) -> mlua::Result<Behaviour> {
    let declare: Function = host.runtime().behaviours.get("declarations")?;
    let (examples, members, shared): (Table, Vec<String>, LuaValue) =
        declare.call((module, values::handle(host, Entity(0))?))?;
    // A default that no file could write, such as a table with numbers as keys, says nothing of the type.
    let example = |boxed: Table| values::from_lua(host, &boxed.get(1).ok()?, &mut Vec::new()).ok();
    let fields =
        examples.pairs::<String, Table>().flatten().map(|(name, boxed)| (name, example(boxed).unwrap_or_default()));
    let shared =
        values::from_lua(host, &shared, &mut Vec::new()).and_then(|names: Value| Vec::<String>::from_value(&names));
    Ok(Behaviour {
        file: script.location(0).to_string(),
        fields: fields.collect(),
        members: members.into_iter().collect(),
        shared: shared.map_err(|fault| fault.at("shared"))?.into_iter().collect(),
    })
}

/// "./door", "AI\Patrol.lua" and "ai.patrol" are all names that people write.
fn normal_name(folder: &str, typed: &str) -> Result<String, Invalid> {
    let name = clean_path(if typed.starts_with('.') { folder } else { "" }, typed)?.to_lowercase();
    let name = name.strip_suffix(".lua").or(name.strip_suffix(".luau")).unwrap_or(&name);
    Ok(name.strip_prefix("scripts/").unwrap_or(name).replace('.', "/"))
}

fn fetch(lua: &Lua, host: &Host, typed: &str, extending: bool) -> mlua::Result<LuaValue> {
    let Some(script) = host.session.borrow().as_ref().and_then(|it| Some(it.running.last()?.script.clone())) else {
        let (name, code) = (normal_name("", typed)?, host.code.borrow());
        let unknown = || Invalid::unknown("script", typed, code.top.keys().filter(|name| !name.contains('@')));
        return Ok(code.top.get(&name).ok_or_else(unknown)?.value.clone());
    };
    let name =
        normal_name(script.name.rsplit_once('/').filter(|_| !script.name.contains('@')).map_or("", |it| it.0), typed)?;
    let request = (name.clone(), (extending && name == script.name).then(|| script.pack.clone()));
    let module = resolve(lua, host, &request)?;
    host.session(|session| {
        let running = session.running.last_mut()?;
        running.needs.push((request, module.clone()));
        extending.then(|| running.base = module.value.clone())
    });
    Ok(module.value.clone())
}

pub(super) fn require(lua: &Lua, host: &Host, name: String) -> mlua::Result<LuaValue> {
    fetch(lua, host, &name, false)
}

pub(super) fn extend(lua: &Lua, host: &Host, name: String) -> mlua::Result<(Table, LuaValue)> {
    if host.is_playing() {
        return Err(refuse("extend belongs at the top of a file"));
    }
    let base = fetch(lua, host, &name, true)?;
    Ok((host.runtime().phases.get::<Function>("derive")?.call(&base)?, base))
}

/// A line of the console, as an expression if it is one. It has no globals of its own: they would be state.
pub(super) fn console_chunk(lua: &Lua, host: &Host, line: &str) -> Result<Function, String> {
    let rewritten =
        prepare(host, &format!("return {line}")).or_else(|_| prepare(host, line)).map_err(|note| note.message)?;
    if !rewritten.tasks.is_empty() {
        return Err("a task must be in a script file".to_owned());
    }
    let bound = instantiate(lua, host, "console:line", &rewritten.text).and_then(|(chunk, globals)| {
        globals.set_readonly(true);
        chunk.bind(host.runtime().phases.get::<Function>("helpers")?.call::<MultiValue>(())?)
    });
    bound.map_err(|error| faults::message_of(&error))
}
