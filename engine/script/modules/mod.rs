//! Loads scripts. A reload runs again only the files that changed and those that require them; a file that does
//! not load keeps its last good version or, with none, gives way to the one in the pack below.

mod code;
mod compile;

use std::collections::BTreeMap;
use std::rc::Rc;

use mlua::{Function, Lua, Table, Value as LuaValue};

pub(crate) use code::{Code, Module};
use code::{Key, Request, Script};
pub(super) use compile::{console_chunk, wait_table};

use super::host::{Host, refuse};
use crate::asset::Assets;
use crate::data::{Invalid, Problem};
use crate::pack::{Found, Stack, clean_path};

/// How many files may be waiting on one another's `require`.
const MAX_NESTING: usize = 32;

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
        let module = last_good
            .as_ref()
            .filter(is_current)
            .cloned()
            .map_or_else(|| compile::run(lua, host, &script, last_good.as_deref()).map(Rc::new), Ok);
        host.session(|session| session.running.pop());
        module
    });
    host.session(|session| {
        let module = module.map_err(|problem| session.problems.push(problem)).ok().or(last_good);
        session.done.insert(key.clone(), module.clone());
        module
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
