//! Shares out something scarce among lights, so that none comes or goes all at once.

use rustc_hash::FxHashMap;

use super::light::LightId;

/// A fade takes this many frames.
const FADE_FRAMES: f32 = 12.0;
/// How many times more important a light must be to take the slot of another.
const HYSTERESIS: f32 = 1.3;
/// A light that blinks is ranked by its recent peak brightness, which falls by this each frame.
const BRIGHTNESS_DECAY: f32 = 0.998;

pub(crate) struct Claim {
    pub id: LightId,
    pub brightness: f32,
    /// How much each unit of brightness matters to the view.
    pub prominence: f32,
    pub cost: usize,
}

#[derive(Clone, Copy)]
struct LightSlot {
    weight: f32,
    chosen: bool,
    brightest: f32,
}

#[derive(Default)]
pub(crate) struct LightSlots(FxHashMap<LightId, LightSlot>);

impl LightSlots {
    /// A weight from 0 to 1 for each claim. The chosen cost at most `capacity`, and with those that are still fading
    /// out at most `limit`. A light that was not there in the last frame has nothing to fade from, and starts whole.
    pub(crate) fn share(&mut self, claims: &[Claim], capacity: usize, limit: usize) -> Vec<f32> {
        let before: Vec<Option<LightSlot>> = claims.iter().map(|claim| self.0.get(&claim.id).copied()).collect();
        let brightest = |index: usize| {
            claims[index].brightness.max(before[index].map_or(0.0, |slot| slot.brightest * BRIGHTNESS_DECAY))
        };
        let bonus = |index: usize| if before[index].is_some_and(|slot| slot.chosen) { HYSTERESIS } else { 1.0 };
        let mut ranking: Vec<(f32, usize)> = (0..claims.len())
            .map(|index| (brightest(index) * claims[index].prominence * bonus(index), index))
            .collect();
        ranking.sort_by(|a, b| b.0.total_cmp(&a.0));

        let held = |index: usize| before[index].is_some_and(|slot| slot.weight > 0.0);
        let mut free = limit.saturating_sub((0..claims.len()).filter(|&it| held(it)).map(|it| claims[it].cost).sum());
        let (mut left, mut allowed) = (capacity, limit);
        let mut weights = vec![0.0; claims.len()];
        self.0.clear();
        for (_, index) in ranking {
            let cost = claims[index].cost;
            let chosen = take(&mut left, cost);
            let in_slots = held(index) || (chosen && take(&mut free, cost));
            let weight = match before[index] {
                _ if !in_slots => 0.0,
                None => 1.0,
                Some(slot) => (slot.weight + if chosen { 1.0 } else { -1.0 } / FADE_FRAMES).clamp(0.0, 1.0),
            };
            // The limit may have been lowered below what the lights in the slots cost.
            weights[index] = if weight > 1e-3 && take(&mut allowed, cost) { weight } else { 0.0 };
            self.0.insert(claims[index].id, LightSlot { weight: weights[index], chosen, brightest: brightest(index) });
        }
        weights
    }
}

fn take(scene_cache: &mut usize, cost: usize) -> bool {
    scene_cache.checked_sub(cost).map(|rest| *scene_cache = rest).is_some()
}
