//! What the frame loop needs of a debugger.

use crate::app::game::Game;
use crate::app::window::PointerRelease;
use crate::core::input::Input;

/// Runs a game's ticks, and may hold them up for as long as it likes.
pub(crate) trait Driver {
    /// Takes the place of [`Game::tick`].
    fn tick(&self, game: &mut Game, input: Input);
    /// Whether it has held the program up since the last call. That time is then not to be made up for.
    fn take_stalled(&self) -> bool;
    /// Whether someone is waiting for it to get somewhere, so that ticks with no window need not keep time.
    fn is_in_a_hurry(&self) -> bool;
    /// No frame is drawn while it holds a tick up, so it must free the pointer itself.
    fn set_pointer_release(&self, release: PointerRelease);
}
