//! Several players: at one machine, and online over loopback. Most games here run in this process, on a clock of the
//! test's own, so that a bad line is the same in every run.

mod couch;
mod guards;
mod meddler;
mod menus;
mod packs;
mod party;
mod programs;
mod relay;
mod session;
