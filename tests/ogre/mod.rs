//! `tallow import` of Ogre's files, through the real program.

mod damage;
mod materials;
mod meshes;
mod paths;
mod pictures;
mod samples;
mod scenes;
mod support;
