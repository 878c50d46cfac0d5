//! What a `one_way` body is to dynamic bodies: they pass through it from below and from the sides, and rest on top.

use glam::Vec3;
use rapier3d::prelude::ModifiableManifold;

/// Metres of overlap from which a body is still lifted on top.
const LIP: f32 = 0.02;
/// A manifold's user data while the body is on top, where it stays however deep an impact presses it in.
const ON_TOP: u32 = 1;

/// Whether a surface with this outward normal bears anything: it slopes by 60 degrees at most.
pub(super) fn is_top(normal: Vec3) -> bool {
    normal.y >= 0.5
}

/// Drops the contacts unless the body came from above. `normal` is out of the one-way body, and `travel` is how many
/// metres the two close in a step.
pub(super) fn filter(manifold: &mut ModifiableManifold, normal: Vec3, travel: f32) {
    let contacts = &mut *manifold.solver_contacts;
    let was_clear = || contacts.iter().all(|contact| contact.dist >= -LIP - travel.max(0.0));
    let bears = !contacts.is_empty() && is_top(normal) && (*manifold.user_data == ON_TOP || was_clear());
    *manifold.user_data = if bears { ON_TOP } else { 0 };
    if !bears {
        contacts.clear();
    }
}
