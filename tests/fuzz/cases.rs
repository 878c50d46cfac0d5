//! Runs a target's cases, and tells which seeds failed.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;
use std::{env, fs, process, thread};

use crate::generate::Random;

/// A case takes well under a second. This is only there so that a hang ends.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Case<'a> {
    pub seed: u64,
    pub random: Random,
    journal: &'a fs::File,
    tally: &'a RefCell<BTreeMap<&'static str, usize>>,
}

impl Case<'_> {
    /// Says what is about to be tried. It goes to a file, which outlasts an abort.
    pub fn note(&mut self, what: impl std::fmt::Display) {
        self.journal.write_all(format!("{what:.2000}\n").as_bytes()).unwrap();
    }

    /// Counts an outcome, for the target to show that its cases get far enough.
    pub fn count(&self, outcome: &'static str, times: usize) {
        *self.tally.borrow_mut().entry(outcome).or_default() += times;
    }
}

/// Runs `usual` cases, unless the environment says otherwise. They share what `prepare` makes, until one fails.
/// Each of `outcomes` must have been counted by the end.
pub fn run<T>(name: &str, usual: u64, outcomes: &[&str], prepare: impl Fn() -> T, test: impl Fn(&mut T, &mut Case)) {
    let setting = |key| env::var(key).ok().map(|text| text.parse::<u64>().expect(key));
    let (first, count) = (setting("TALLOW_FUZZ_SEED").unwrap_or(0), setting("TALLOW_FUZZ_CASES").unwrap_or(usual));
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzz-{name}.txt"));
    let (progress, tally) = (watch(&path), RefCell::default());
    let (mut shared, mut failed) = (None, Vec::new());
    for seed in first..first + count {
        progress.send(()).unwrap();
        let journal = fs::File::create(&path).unwrap();
        let mut case = Case { seed, random: Random(seed), journal: &journal, tally: &tally };
        case.note(format_args!("{name}, seed {seed}"));
        let mut subject = shared.take().unwrap_or_else(&prepare);
        match catch_unwind(AssertUnwindSafe(|| test(&mut subject, &mut case))) {
            Ok(()) => shared = Some(subject),
            Err(_) => {
                eprintln!("the case that failed: {}", fs::read_to_string(&path).unwrap());
                failed.push(seed);
            }
        }
    }
    let tally = tally.into_inner();
    println!("{name}: {count} cases from seed {first}: {tally:?}");
    assert!(failed.is_empty(), "{name} fails with these as TALLOW_FUZZ_SEED: {failed:?}");
    let is_seen = |outcome| tally.get(outcome).is_some_and(|times| *times > 0);
    assert!(count < usual || outcomes.iter().all(is_seen), "expected each of {outcomes:?} in {tally:?}");
}

/// Ends the process if no word comes for too long.
fn watch(journal: &Path) -> Sender<()> {
    let ((progress, heard), journal) = (channel(), journal.to_owned());
    thread::spawn(move || {
        if std::iter::repeat_with(|| heard.recv_timeout(PATIENCE)).find_map(Result::err)
            == Some(RecvTimeoutError::Timeout)
        {
            _ = writeln!(std::io::stderr(), "this case hangs: {}", fs::read_to_string(journal).unwrap_or_default());
            process::exit(1);
        }
    });
    progress
}
