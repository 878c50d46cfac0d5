//! `tallow edit`.

use clap::Args;
use glam::UVec2;

use crate::app::game::{Game, Options};
use crate::present::audio::Audio;
use crate::simulation::Start;
use crate::tools::cli::{CommandResult, Packs};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    packs: Packs,
    /// Open this scene
    #[arg(long, value_name = "NAME")]
    scene: Option<String>,
    /// The size of the window
    #[arg(long, value_name = "WxH", value_parser = crate::tools::cli::run::size, default_value = "1280x720")]
    size: UVec2,
}

pub fn run(Arguments { packs, scene, size }: Arguments) -> CommandResult {
    let (layout, start) = (packs.layout(), Start { scene, ..Start::default() });
    let mut game = Game::open(Options { layout, start, watch: true, history: true, echo: true, ..Options::default() })?;
    match Audio::open() {
        Ok(audio) => game.audio = audio,
        Err(why) => game.log.note(why),
    }
    crate::app::play::in_editor(game, size)?;
    Ok(true)
}
