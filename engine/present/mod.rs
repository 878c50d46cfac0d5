//! What a person sees and hears. This layer reads the simulation and never writes it, so nothing here can change a
//! hash or reach a save. Scripts reach it only through queues of commands.

pub(crate) mod audio;
pub(crate) mod particle;
pub(crate) mod render;
