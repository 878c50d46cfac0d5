//! Animators, root motion, inverse kinematics, shared clips and a model's parts, through the real engine.

mod errors;
mod ik;
mod knight;
mod layers;
mod parts;
mod player;
mod puppet;
mod root_motion;
mod sharing;
mod state;
mod states;
