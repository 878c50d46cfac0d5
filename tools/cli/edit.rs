//! `tallow edit`.

use clap::Args;
use glam::UVec2;
use tallow::audio::Audio;
use tallow::game::{Game, Options};
use tallow::simulation::Start;

use crate::{Done, Packs};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    packs: Packs,
    /// Open this scene
    #[arg(long, value_name = "NAME")]
    scene: Option<String>,
    /// The size of the window
    #[arg(long, value_name = "WxH", value_parser = crate::run::size, default_value = "1280x720")]
    size: UVec2,
}

pub fn run(Arguments { packs, scene, size }: Arguments) -> Done {
    let (layout, start) = (packs.layout(), Start { scene, ..Start::default() });
    let mut game = Game::open(Options { layout, start, watch: true, history: true, echo: true, ..Options::default() })?;
    game.audio = Audio::open();
    tallow::play::in_editor(game, size)?;
    Ok(true)
}
