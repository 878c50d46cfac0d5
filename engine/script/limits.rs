//! Each behaviour's account of time and memory, and the stopping of one that overdraws it.
//!
//! Time is the thread's processor time, so a busy machine or a sleeping laptop stops no script. A browser has only
//! its clock.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::mem::replace;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use mlua::{Lua, Table, ffi};

use super::accounts::{self, Cause, Payer};
use super::errors;
use super::host::{Host, lua_error};
use super::watchdog::{Again, ThreadTime, Watchdog};
use crate::core::pack::Manifest;
use crate::core::profiler::Scope;

/// For all scripts together. It stops one huge allocation, which no sample would see in time.
const TOTAL_MEMORY: usize = 1536 << 20;
/// Luau counts memory in 256 categories. The game's accounts take turns with those from 1 to this.
const GAME_CATEGORIES: usize = 160;
/// Once mods have taken this many of the rest, a mod's further accounts share a category that it has.
const SPARE_MOD_CATEGORIES: usize = 32;
/// A mod may take one part in this many of the time limit in every tick. What it takes beyond that adds up.
const STEADY_SHARE: f64 = 10.0;

/// In a tick, the game's scripts are excused calls that take longer than this to fill a cache, up to so many time limits.
const SLOW_CALL: Duration = Duration::from_millis(20);
const MAX_EXCUSED: f64 = 10.0;

/// While a debugger follows every instruction, only one part in this many of the time counts.
const OBSERVED_SLOWDOWN: u32 = 10;

/// The least growth in memory between two samples, in bytes, that is attributed to the running mod.
const MIN_GROWTH: usize = 256 << 10;

/// What one behaviour costs.
#[derive(Clone, Debug)]
pub struct Cost {
    pub pack: String,
    pub behaviour: String,
    /// A tick, averaged over the last second or so.
    pub milliseconds: f64,
    pub bytes: usize,
}

#[derive(Default)]
struct Account {
    name: String,
    /// The mod that it belongs to, or `None` for the game.
    pack: Option<Arc<str>>,
    category: u8,
    /// It is for a script's top level, whose time is no part of any tick.
    is_loading: bool,
    /// Sampled, in this tick.
    sampled: Duration,
    /// By the clock, in this tick.
    spent: Duration,
    average: f64,
    /// The growth in memory that samples have seen on it, by the mod whose function was running.
    growth_by_mod: BTreeMap<Option<Arc<str>>, usize>,
}

#[derive(Clone, Copy)]
struct Running {
    /// The behaviour's own account, and the one that pays.
    own: usize,
    billed: usize,
    since: Instant,
    /// What was on the paying account then.
    bytes: usize,
}

#[derive(Default)]
pub(super) struct Meter {
    /// The first is for code that belongs to no behaviour.
    accounts: RefCell<Vec<Account>>,
    running: Cell<Option<Running>>,
    /// The account for what others do in answer to the signal that is being delivered, if a mod caused that.
    sender: Cell<Option<usize>>,
    /// The time that each mod has taken beyond its steady share.
    debts: RefCell<BTreeMap<Arc<str>, Duration>>,
    /// The seconds that have been excused in this tick.
    excused: Cell<f64>,
    /// The time waiting for assets that has been excused in this tick.
    loading: Cell<Duration>,
    last_sample: Cell<Option<ThreadTime>>,
    /// What was on the paying account at the last sample, or else as the call began.
    last_bytes: Cell<usize>,
    /// Seconds and bytes.
    limits: Cell<(f64, usize)>,
    /// The error of the running code, once it is over a limit. It stands until that code has returned.
    verdict: RefCell<Option<Table>>,
    overrun: Cell<bool>,
    ran: Cell<bool>,
    is_observed: Cell<bool>,
    in_lua: Arc<AtomicBool>,
}

/// No two packs share a category, so none is stopped for another's memory.
fn next_category(accounts: &[Account], pack: Option<&Arc<str>>) -> u8 {
    let of_mods = || accounts.iter().filter(|account| account.pack.is_some());
    if pack.is_none() {
        return (1 + (accounts.len() - 1 - of_mods().count()) % GAME_CATEGORIES) as u8;
    }
    let taken = BTreeSet::from_iter(of_mods().map(|account| account.category)).len();
    match of_mods().find(|account| account.pack.as_ref() == pack) {
        Some(sibling) if taken >= SPARE_MOD_CATEGORIES => sibling.category,
        _ => (GAME_CATEGORIES + 1 + taken % (255 - GAME_CATEGORIES)) as u8,
    }
}

fn bytes_in(lua: &Lua, category: u8) -> usize {
    // SAFETY: reads a counter of a live VM.
    lua.exec_raw_lua(|raw| unsafe { ffi::lua_totalbytes(raw.state(), category.into()) })
}

fn bill_memory_to(lua: &Lua, category: u8) {
    // SAFETY: sets a field of a live VM to a valid category.
    lua.exec_raw_lua(|raw| unsafe { ffi::lua_setmemcat(raw.state(), category.into()) });
}

impl Meter {
    pub(crate) fn configure(&self, game: Option<&Manifest>) {
        let game = game.cloned().unwrap_or_default();
        self.limits.set((game.script_seconds, (game.script_megabytes as usize) << 20));
    }

    /// `pack` is the mod that the behaviour belongs to.
    pub(crate) fn account(&self, name: &str, pack: Option<Arc<str>>) -> usize {
        let mut accounts = self.accounts.borrow_mut();
        if accounts.is_empty() {
            accounts.push(Account::default());
        }
        accounts.iter().position(|account| account.name == name && account.pack == pack).unwrap_or_else(|| {
            let category = next_category(&accounts, pack.as_ref());
            accounts.push(Account { name: name.to_owned(), pack, category, ..Account::default() });
            accounts.len() - 1
        })
    }

    /// The tables that a top level makes stay on this account as play fills them.
    pub(crate) fn loading_account(&self, script: &str, pack: Option<Arc<str>>) -> usize {
        let account = self.account(&format!("{script} as it loads"), pack);
        self.accounts.borrow_mut()[account].is_loading = true;
        account
    }

    /// Has what is made next counted on this account or, with `None`, on the running one again.
    pub(crate) fn bill_memory(&self, lua: &Lua, account: Option<usize>) {
        bill_memory_to(lua, self.category(account.or(self.running.get().map(|it| it.billed)).unwrap_or(0)));
    }

    /// What the runtime made for itself or rebuilt, and what has been added to that.
    pub(crate) fn unbilled_bytes(&self, lua: &Lua) -> usize {
        bytes_in(lua, 0)
    }

    pub(crate) fn name_of(&self, account: usize) -> String {
        self.accounts.borrow().get(account).map(|account| account.name.clone()).unwrap_or_default()
    }

    pub(crate) fn mod_of(&self, account: usize) -> Option<Arc<str>> {
        self.accounts.borrow().get(account)?.pack.clone()
    }

    fn category(&self, account: usize) -> u8 {
        self.accounts.borrow().get(account).map_or(0, |account| account.category)
    }

    /// The mod, or else the behaviour, whose memory is counted in this category.
    pub(crate) fn holder_of(&self, category: u8) -> Option<String> {
        let accounts = self.accounts.borrow();
        let account = accounts.iter().skip(1).find(|account| account.category == category)?;
        Some(account.pack.as_deref().unwrap_or(&account.name).to_owned())
    }

    pub(crate) fn bytes_of_mod(&self, lua: &Lua, pack: &str) -> usize {
        let accounts = self.accounts.borrow();
        let own = accounts.iter().filter(|account| account.pack.as_deref() == Some(pack));
        BTreeSet::from_iter(own.map(|account| account.category)).into_iter().map(|it| bytes_in(lua, it)).sum()
    }

    pub(crate) fn memory_limit(&self) -> usize {
        self.limits.get().1
    }

    pub(crate) fn set_sender(&self, pack: Option<Arc<str>>) {
        self.sender.set(pack.map(|pack| self.account("(signals)", Some(pack))));
    }

    pub(crate) fn running_account(&self) -> usize {
        self.running.get().map_or(0, |running| running.own)
    }

    /// The mod whose account the running code is on.
    pub(crate) fn payer(&self) -> Option<Payer> {
        let Running { own, billed, .. } = self.running.get()?;
        Some(Payer { pack: self.mod_of(billed)?, cause: if own == billed { Cause::Code } else { Cause::Signal } })
    }

    /// Once the culprit is stopped, the time that it took must not count against what runs after it.
    pub(crate) fn refund_time(&self, pack: Option<&str>, account: usize) {
        pack.and_then(|pack| self.debts.borrow_mut().remove(pack));
        self.accounts.borrow_mut().get_mut(account).into_iter().for_each(|account| account.sampled = Duration::ZERO);
    }

    /// Takes the time of a call that may have filled a cache. A mod pays for what it builds.
    pub(crate) fn excuse(&self, time: Duration) {
        if time > SLOW_CALL && self.payer().is_none() {
            self.excused.set((self.excused.get() + time.as_secs_f64()).min(MAX_EXCUSED * self.limits.get().0));
        }
    }

    pub(crate) fn begin_tick(&self) {
        self.excused.set(0.0);
        self.loading.take();
        for account in self.accounts.borrow_mut().iter_mut() {
            account.average += (account.spent.as_secs_f64() * 1e3 - account.average) / 30.0;
            (account.sampled, account.spent) = Default::default();
        }
        let share = Duration::from_secs_f64(self.limits.get().0 / STEADY_SHARE);
        self.debts.borrow_mut().values_mut().for_each(|debt| *debt = debt.saturating_sub(share));
    }

    /// Called as Rust enters Lua.
    pub(crate) fn wake(&self) {
        self.last_sample.set(None);
        self.in_lua.store(true, Relaxed);
    }

    pub(crate) fn mark_overrun(&self) {
        self.overrun.set(true);
    }

    pub(crate) fn set_observed(&self, is_observed: bool) {
        self.is_observed.set(is_observed);
    }

    /// Runs `work` in the middle of a script's call, with a time limit of its own, and at no cost to that call.
    pub(crate) fn apart<R>(&self, work: impl FnOnce() -> R) -> R {
        let swap_sampled = |time| self.accounts.borrow_mut().first_mut().map(|it| replace(&mut it.sampled, time));
        let (running, verdict, sampled) = (self.running.take(), self.verdict.take(), swap_sampled(Duration::ZERO));
        let (was_in_lua, was_observed, start) = (self.in_lua.load(Relaxed), self.is_observed.take(), Instant::now());
        self.wake();
        self.ran.set(true);
        let result = work();
        self.ran.set(true);
        self.last_sample.set(None);
        self.in_lua.store(was_in_lua, Relaxed);
        self.is_observed.set(was_observed);
        swap_sampled(sampled.unwrap_or_default());
        self.verdict.replace(verdict);
        self.running.set(running.map(|it| Running { since: it.since + start.elapsed(), ..it }));
        result
    }

    /// Why the running code is being stopped, if it is over a limit.
    pub(crate) fn verdict(&self) -> Option<String> {
        self.verdict.borrow().as_ref()?.get("message").ok()
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.running.get().is_none()
    }

    pub(crate) fn rest(&self) {
        self.in_lua.store(false, Relaxed);
        self.verdict.take();
    }

    pub(crate) fn enter(&self, lua: &Lua, own: usize) {
        let billed = self.sender.get().filter(|_| self.mod_of(own).is_none()).unwrap_or(own);
        let category = self.category(billed);
        self.ran.set(true);
        self.last_bytes.set(bytes_in(lua, category));
        self.running.set(Some(Running { own, billed, since: Instant::now(), bytes: self.last_bytes.get() }));
        bill_memory_to(lua, category);
    }

    /// Returns the error to stop the code for: going over a limit comes before any that it ended with.
    pub(crate) fn leave(&self, lua: &Lua, host: &Host, error: Option<Table>) -> mlua::Result<Option<Table>> {
        let payer = self.payer();
        let Some(Running { billed, since, bytes, .. }) = self.running.take() else { return Ok(error) };
        bill_memory_to(lua, 0);
        self.accounts.borrow_mut().get_mut(billed).into_iter().for_each(|account| account.spent += since.elapsed());
        host.profiler.add_span(Scope::Behaviour, since, || self.name_of(billed));
        let (mut error, category) = (self.verdict.take().or(error), self.category(billed));
        // Of the behaviours that share a category, one that has added nothing to it is not at fault.
        if error.is_none() && category > 0 && bytes_in(lua, category) > self.memory_limit().max(bytes) {
            // Much of that may be garbage.
            lua.gc_collect()?;
            if bytes_in(lua, category) > self.memory_limit() {
                error = Some(errors::of_script(lua, host, &self.name_of(billed), &self.memory_message(), "memory")?);
            }
        }
        let Some(error) = error else { return Ok(None) };
        // The other limits are counts, which a replay meets at the same moment.
        if matches!(error.get::<Option<String>>("limit")?.as_deref(), Some("time" | "memory")) {
            self.note_overrun();
            if let Some(payer) = payer.filter(|_| !error.contains_key("culprit").unwrap_or(false)) {
                accounts::blame(host, &error, &payer)?;
            }
        }
        Ok(Some(error))
    }

    pub(crate) fn note_overrun(&self) {
        self.overrun.set(true);
    }

    pub(crate) fn memory_message(&self) -> String {
        format!("not enough memory: a script may hold {} MB", self.limits.get().1 >> 20)
    }

    /// Makes an error final: no `pcall` can catch it.
    pub(crate) fn abort_at_limit(&self, error: Table) {
        self.verdict.borrow_mut().get_or_insert(error);
    }

    pub(crate) fn is_aborted(&self) -> bool {
        self.verdict.borrow().is_some()
    }

    /// Whether any author's code has run since the last call.
    pub(crate) fn take_ran(&self) -> bool {
        self.ran.take()
    }

    pub(crate) fn take_overrun(&self) -> bool {
        self.overrun.take()
    }

    /// A mod's function that the game calls allocates on the game's account, so samples note who is running as it
    /// fills.
    fn sample_growth(&self, lua: &Lua, host: &Host) -> Option<()> {
        let billed = self.running.get().filter(|_| host.accounts.has_mods())?.billed;
        let bytes =
            bytes_in(lua, self.accounts.try_borrow().ok()?.get(billed).filter(|it| it.pack.is_none())?.category);
        let growth = bytes.checked_sub(self.last_bytes.replace(bytes)).filter(|growth| *growth >= MIN_GROWTH)?;
        let pack = accounts::payer(lua, host).filter(|payer| payer.cause == Cause::Code).map(|payer| payer.pack);
        *self.accounts.try_borrow_mut().ok()?[billed].growth_by_mod.entry(pack).or_default() += growth;
        Some(())
    }

    /// The mod that was running during most of an account's growth in memory.
    pub(crate) fn take_top_allocator(&self, account: usize) -> Option<Arc<str>> {
        let growth_by_mod = std::mem::take(&mut self.accounts.borrow_mut().get_mut(account)?.growth_by_mod);
        let total: usize = growth_by_mod.values().sum();
        growth_by_mod.into_iter().find(|(_, bytes)| *bytes > total / 2)?.0
    }

    /// Takes a sample, without the time spent `loading` assets since the last, which depends on what was in memory.
    /// Returns the limit that the running code is over, with a message.
    fn sample(&self, lua: &Lua, loading: Duration) -> Option<(&'static str, String)> {
        let (now, (seconds, bytes)) = (ThreadTime::now(), self.limits.get());
        let since = self.last_sample.replace(Some(now)).map_or(Duration::ZERO, |last| now.duration_since(last));
        let room = Duration::from_secs_f64(MAX_EXCUSED * seconds).saturating_sub(self.loading.get());
        let loading = loading.min(since).min(room);
        self.loading.set(self.loading.get() + loading);
        let since = (since - loading) / if self.is_observed.get() { OBSERVED_SLOWDOWN } else { 1 };
        // No author's code should run outside an account, but if a forged save has some do so, it is stopped too.
        let billed = self.running.get().map_or(0, |running| running.billed);
        let mut accounts = self.accounts.try_borrow_mut().ok()?;
        let (account, mut debts) = (accounts.get_mut(billed)?, self.debts.try_borrow_mut().ok()?);
        let pack = account.pack.as_ref().filter(|_| !account.is_loading);
        let sampled = match pack {
            Some(pack) => debts.entry(pack.clone()).or_default(),
            None => &mut account.sampled,
        };
        *sampled +=
            if self.running.get().is_some() || errors::is_in_authors_code(lua) { since } else { Duration::ZERO };
        if sampled.as_secs_f64() > seconds + if pack.is_none() { self.excused.get() } else { 0.0 } {
            let steady = pack.map(|_| format!(", or of {:.3} s in every tick", seconds / STEADY_SHARE));
            let budget = format!("over the script budget of {seconds} s a tick{}", steady.unwrap_or_default());
            return Some(("time", format!("{budget}; is this an endless loop?")));
        }
        // The collector lets garbage grow as large as all that is live, and cannot be run from here.
        let own = bytes_in(lua, account.category);
        (billed > 0 && own > 2 * bytes + lua.used_memory().saturating_sub(own))
            .then(|| ("memory", self.memory_message()))
    }

    pub(crate) fn costs(&self, lua: &Lua, pack_of: impl Fn(&str) -> Option<String>) -> Vec<Cost> {
        let accounts = self.accounts.borrow();
        let costs = accounts.iter().filter_map(|Account { name, average, category, .. }| {
            Some(Cost {
                pack: pack_of(name)?,
                behaviour: name.clone(),
                milliseconds: *average,
                bytes: bytes_in(lua, *category),
            })
        });
        costs.collect()
    }
}

/// Has samples taken, and code stopped that is over a limit, for as long as the result is kept.
pub(super) fn watch(lua: &Lua, host: &Rc<Host>) -> Watchdog {
    _ = lua.set_memory_limit(TOTAL_MEMORY);
    let (in_lua, host) = (host.meter.in_lua.clone(), host.clone());
    Watchdog::start(lua, in_lua, host.profiler.switch(), move |lua| {
        host.profiler.add_sample(|| super::debug::function_names(lua, &host));
        let loading = host.state.try_borrow().map(|state| state.assets.take_time_loading()).unwrap_or_default();
        let over = if host.meter.is_aborted() { None } else { host.meter.sample(lua, loading) };
        if over.is_none() && !host.meter.is_aborted() {
            host.meter.sample_growth(lua, &host);
            return Ok(Again::Later);
        }
        // The runtime must not be left halfway through its own bookkeeping.
        if !errors::is_in_authors_code(lua) {
            return Ok(Again::AtOnce);
        }
        if let Some((limit, message)) = over {
            let error = errors::here(lua, &host, &message, Some(limit))?;
            // The entity that happens to be running is one of many, and says little of the cause.
            if let Some(payer) = accounts::payer(lua, &host).filter(|payer| payer.cause != Cause::Entity) {
                accounts::blame(&host, &error, &payer)?;
            }
            host.meter.abort_at_limit(error);
        }
        Err(lua_error("stopped at a limit"))
    })
}
