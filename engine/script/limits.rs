//! Each behaviour's account of time and memory, and the stopping of one that overdraws it.
//!
//! An interrupt that is always set slows tight loops by a sixth. So none is set: a watchdog thread sets one every few
//! milliseconds, which takes a sample and clears itself. Time is the thread's processor time, so a busy machine or a
//! sleeping laptop stops no script.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::Relaxed};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use mlua::{Lua, Table, VmState, ffi};

use super::faults;
use super::host::{Host, refuse};
use crate::pack::Manifest;

const SAMPLE_PERIOD: Duration = Duration::from_millis(4);
/// For all scripts together. It stops one huge allocation, which no sample would see in time.
const TOTAL_MEMORY: usize = 1536 << 20;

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
    /// Sampled, in this tick.
    sampled: Duration,
    /// By the clock, in this tick.
    spent: Duration,
    average: f64,
}

#[derive(Default)]
pub(super) struct Meter {
    /// The first is for code that belongs to no behaviour.
    accounts: RefCell<Vec<Account>>,
    running: Cell<Option<(usize, Instant)>>,
    last_sample: Cell<Option<ThreadTime>>,
    /// Seconds and bytes.
    limits: Cell<(f64, usize)>,
    /// The fault of the running code, once it is over a limit. It stands until that code has returned.
    verdict: RefCell<Option<Table>>,
    overrun: Cell<bool>,
    ran: Cell<bool>,
    in_lua: Arc<AtomicBool>,
}

/// Luau counts memory in 256 categories. Past that many accounts, some share one.
fn category(account: usize) -> i32 {
    if account == 0 { 0 } else { 1 + (account as i32 - 1) % 255 }
}

fn bytes_of(lua: &Lua, account: usize) -> usize {
    // SAFETY: reads a counter of a live VM.
    lua.exec_raw_lua(|raw| unsafe { ffi::lua_totalbytes(raw.state(), category(account)) })
}

fn bill_memory_to(lua: &Lua, account: usize) {
    // SAFETY: sets a field of a live VM to a valid category.
    lua.exec_raw_lua(|raw| unsafe { ffi::lua_setmemcat(raw.state(), category(account)) });
}

impl Meter {
    pub fn configure(&self, game: Option<&Manifest>) {
        let game = game.cloned().unwrap_or_default();
        self.limits.set((game.script_seconds, (game.script_megabytes as usize) << 20));
    }

    /// A renewed account starts with no memory on it: what the old one holds belongs to code that is replaced.
    pub fn account(&self, name: &str, renew: bool) -> usize {
        let mut accounts = self.accounts.borrow_mut();
        if accounts.is_empty() {
            accounts.push(Account::default());
        }
        match accounts.iter().position(|account| account.name == name) {
            Some(known) if !renew => return known,
            Some(known) => accounts[known].name.clear(),
            None => {}
        }
        accounts.push(Account { name: name.to_owned(), ..Account::default() });
        accounts.len() - 1
    }

    pub fn begin_tick(&self) {
        for account in self.accounts.borrow_mut().iter_mut() {
            account.average += (account.spent.as_secs_f64() * 1e3 - account.average) / 30.0;
            (account.sampled, account.spent) = Default::default();
        }
    }

    /// Called as Rust enters Lua.
    pub fn wake(&self) {
        self.last_sample.set(None);
        self.in_lua.store(true, Relaxed);
    }

    pub fn is_idle(&self) -> bool {
        self.running.get().is_none()
    }

    pub fn rest(&self) {
        self.in_lua.store(false, Relaxed);
        self.verdict.take();
    }

    pub fn enter(&self, lua: &Lua, account: usize) {
        self.ran.set(true);
        self.running.set(Some((account, Instant::now())));
        bill_memory_to(lua, account);
    }

    /// Returns the fault to stop the code for: going over a limit comes before any that it ended with.
    pub fn leave(&self, lua: &Lua, host: &Host, fault: Option<Table>) -> mlua::Result<Option<Table>> {
        let Some((account, since)) = self.running.take() else { return Ok(fault) };
        bill_memory_to(lua, 0);
        let name = self.accounts.borrow_mut().get_mut(account).map(|account| {
            account.spent += since.elapsed();
            account.name.len()
        });
        let mut fault = self.verdict.take().or(fault);
        if fault.is_none() && account > 0 && name.is_some() && bytes_of(lua, account) > self.limits.get().1 {
            // Much of that may be garbage.
            lua.gc_collect()?;
            if bytes_of(lua, account) > self.limits.get().1 {
                let script = self.accounts.borrow()[account].name.clone();
                fault = Some(faults::of_script(lua, host, &script, &self.memory_message(), "memory")?);
            }
        }
        if fault.as_ref().is_some_and(|fault| fault.contains_key("limit").unwrap_or(false)) {
            self.overrun.set(true);
        }
        Ok(fault)
    }

    pub fn memory_message(&self) -> String {
        format!("not enough memory: a script may hold {} MB", self.limits.get().1 >> 20)
    }

    /// Makes a fault final: no `pcall` can catch it.
    pub fn condemn(&self, fault: Table) {
        self.verdict.borrow_mut().get_or_insert(fault);
    }

    pub fn is_condemned(&self) -> bool {
        self.verdict.borrow().is_some()
    }

    /// Whether any author's code has run since the last call.
    pub fn take_ran(&self) -> bool {
        self.ran.take()
    }

    pub fn take_overrun(&self) -> bool {
        self.overrun.take()
    }

    /// Takes a sample. Returns the limit that the running code is over, with a message.
    fn sample(&self, lua: &Lua) -> Option<(&'static str, String)> {
        let (now, (seconds, bytes)) = (ThreadTime::now(), self.limits.get());
        let since = self.last_sample.replace(Some(now)).map_or(Duration::ZERO, |last| now.duration_since(last));
        // No author's code should run outside an account, but if a forged save has some do so, it is stopped too.
        let account = self.running.get().map_or(0, |(account, _)| account);
        let mut accounts = self.accounts.try_borrow_mut().ok()?;
        let sampled = &mut accounts.get_mut(account)?.sampled;
        *sampled +=
            if self.running.get().is_some() || faults::is_in_authors_code(lua) { since } else { Duration::ZERO };
        if sampled.as_secs_f64() > seconds {
            return Some(("time", format!("over the script budget of {seconds} s a tick; is this an endless loop?")));
        }
        // The collector lets garbage grow as large as all that is live, and cannot be run from here.
        let own = bytes_of(lua, account);
        (account > 0 && own > 2 * bytes + lua.used_memory().saturating_sub(own))
            .then(|| ("memory", self.memory_message()))
    }

    pub fn costs(&self, lua: &Lua, pack_of: impl Fn(&str) -> Option<String>) -> Vec<Cost> {
        let accounts = self.accounts.borrow();
        let costs = accounts.iter().enumerate().filter_map(|(index, Account { name, average, .. })| {
            Some(Cost {
                pack: pack_of(name)?,
                behaviour: name.clone(),
                milliseconds: *average,
                bytes: bytes_of(lua, index),
            })
        });
        costs.collect()
    }
}

pub(super) struct Watchdog {
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Watchdog {
    pub fn start(lua: &Lua, host: &Rc<Host>) -> Watchdog {
        _ = lua.set_memory_limit(TOTAL_MEMORY);
        // SAFETY: Luau documents its `interrupt` callback as safe to set from any thread. The field is an aligned,
        // nullable function pointer, and lives as long as the VM, which outlives the watchdog and the callback.
        let interrupt: &'static AtomicPtr<c_void> = lua.exec_raw_lua(|raw| unsafe {
            AtomicPtr::from_ptr((&raw mut (*ffi::lua_callbacks(raw.state())).interrupt).cast())
        });
        let (in_lua, host) = (host.meter.in_lua.clone(), host.clone());
        lua.set_interrupt(move |lua| {
            let over = if host.meter.is_condemned() { None } else { host.meter.sample(lua) };
            if over.is_none() && !host.meter.is_condemned() {
                interrupt.store(std::ptr::null_mut(), Relaxed);
                return Ok(VmState::Continue);
            }
            // The runtime must not be left halfway through its own bookkeeping: this fires again in a moment.
            if !faults::is_in_authors_code(lua) {
                return Ok(VmState::Continue);
            }
            if let Some((limit, message)) = over {
                host.meter.condemn(faults::here(lua, &host, &message, Some(limit))?);
            }
            Err(refuse("stopped at a limit"))
        });
        let armed = AtomicPtr::new(interrupt.swap(std::ptr::null_mut(), Relaxed));
        let stop = Arc::new(AtomicBool::new(false));
        let stopped = stop.clone();
        let thread = thread::spawn(move || {
            while !stopped.load(Relaxed) {
                thread::park_timeout(SAMPLE_PERIOD);
                if in_lua.load(Relaxed) {
                    interrupt.store(armed.load(Relaxed), Relaxed);
                }
            }
        });
        Watchdog { stop, thread: Some(thread) }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.stop.store(true, Relaxed);
        if let Some(thread) = self.thread.take() {
            thread.thread().unpark();
            _ = thread.join();
        }
    }
}
