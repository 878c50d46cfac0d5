//! `tallow edit`.

use clap::Args;
use glam::UVec2;

use super::{CommandResult, Packs, Program};
use crate::app::game::{Game, Options};
use crate::present::audio::Audio;
use crate::simulation::Start;
use crate::tools::editor::Editor;

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    packs: Packs,
    /// Open this scene
    #[arg(long, value_name = "NAME")]
    scene: Option<String>,
    /// The size of the window
    #[arg(long, value_name = "WxH", value_parser = super::run::size, default_value = "1280x720")]
    size: UVec2,
}

pub(super) fn run(program: &Program, Arguments { packs, scene, size }: Arguments) -> CommandResult {
    let (layout, start) = (program.layout(&packs), Start { scene, ..Start::default() });
    let mut game = Game::open(Options {
        registry: program.registry.clone(),
        layout,
        start,
        watch: true,
        history: true,
        echo: true,
        ..Options::default()
    })?;
    game.audio = Audio::open();
    crate::app::play::in_editor(game, Editor::boxed, size)?;
    Ok(true)
}
