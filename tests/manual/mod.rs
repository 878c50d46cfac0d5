//! The manual against the program: its examples run, its links lead somewhere, and its reference is up to date.

mod examples;
mod links;
mod pages;
mod reference;
mod schemas;
