//! A scripted light's wave as it runs, and buttons that send it its signals.

use egui::{Align2, FontId, Sense, Shape, Stroke, Ui, lerp, pos2, vec2};

use super::widgets;
use crate::app::game::Game;
use crate::core::data::Data;
use crate::systems::light::{self, Action, Channel, LightState, ScriptedLight};
use crate::tools::editor::files::spelling;
use crate::tools::editor::theme::{self, ACCENT, AXES, DIM, TEXT, WELL};
use crate::tools::editor::workspace::{Mode, Workspace};

const MAX_SAMPLES: u64 = 160;
/// Plotted beside brightness, where they change. Hue and saturation show in the band of colour.
const OTHERS: [Channel; 5] =
    [Channel::Range, Channel::VolumeBrightness, Channel::VolumeFog, Channel::VolumeRadius, Channel::CoronaSize];

pub(crate) fn preview(ui: &mut Ui, workspace: &mut Workspace, game: &mut Game) {
    let (state, entity) = (&mut workspace.edit_world.state, workspace.members.entity(workspace.selection.active()));
    let script = entity.and_then(|entity| state.world.get::<ScriptedLight>(entity)).map(|it| ScriptedLight::clone(&it));
    let Some((entity, script)) = entity.zip(script).filter(|(entity, _)| light::light_state(state, *entity).is_some())
    else {
        ui.label(theme::dim("A scripted light drives a light: add one."));
        return;
    };
    let seconds = script.period.abs().max(script.type_period.unwrap_or(0.0));
    let (now, ticks) = (state.tick, ((f64::from(seconds) / state.dt).round() as u64).clamp(2, 1 << 32));
    let elapsed = now.saturating_sub(script.memory.as_ref().map_or(0, |memory| memory.started)) % ticks;
    let count = ticks.min(MAX_SAMPLES);
    let at_sample = |sample| {
        state.tick = now - elapsed + sample * ticks / count;
        light::light_state(state, entity)
    };
    let samples: Vec<LightState> = (0..=count).filter_map(at_sample).collect();
    state.tick = now;
    plot(ui, &samples, elapsed as f32 / ticks as f32, seconds);

    let mut sent = None;
    ui.horizontal_wrapped(|ui| {
        if ui.button(if script.on { "Switch off" } else { "Switch on" }).on_hover_text("In the preview only").clicked()
        {
            state.world.insert(entity, ScriptedLight { on: !script.on, ..script.clone() });
        }
        for (name, action) in &script.signals {
            let is_held = script.memory.as_ref().is_some_and(|memory| memory.held > 0);
            let releases = is_held && matches!(action, Action::ControlOn | Action::ControlOff);
            if ui.button(format!("{} {name}", if releases { "Release" } else { "Trigger" })).clicked() {
                sent = Some(if releases { format!("{name}:release") } else { name.clone() });
            }
        }
    });
    if let Some(signal) = sent {
        workspace.edit_world.send(&signal);
        (workspace.mode != Mode::Stopped)
            .then(|| game.evaluate(&format!("signal.send({})", spelling::inline(&signal.to_value()))));
    }
}

/// One period, with a line at the share of it that has passed.
fn plot(ui: &mut Ui, samples: &[LightState], passed: f32, seconds: f32) {
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), 96.0), Sense::hover());
    painter.rect_filled(response.rect, 4.0, WELL);
    let (graph, band) = response.rect.shrink(5.0).split_top_bottom_at_fraction(0.86);
    let graph = graph.with_min_y(graph.top() + 15.0).with_max_y(graph.bottom() - 3.0);
    let x = |sample: usize| lerp(graph.x_range(), sample as f32 / (samples.len() - 1) as f32);
    let peak = |channel| samples.iter().map(|light_state| light_state[channel]).fold(1e-6, f32::max);
    let brightest = peak(Channel::Brightness);
    let stop = |(index, light_state): (usize, &LightState)| {
        (x(index), light_state.color().with_alpha(light_state[Channel::Brightness] / brightest))
    };
    painter.add(widgets::gradient(band, samples.iter().enumerate().map(stop)));
    let varying = OTHERS
        .into_iter()
        .filter(|channel| samples.iter().any(|light_state| light_state[*channel] != samples[0][*channel]));
    let mut legend = response.rect.left_top() + vec2(6.0, 3.0);
    for (channel, color) in
        [Channel::Brightness].into_iter().chain(varying).zip([ACCENT, AXES[2], AXES[1], AXES[0], TEXT, DIM])
    {
        let top = peak(channel);
        let point = |(index, light_state): (usize, &LightState)| {
            pos2(x(index), graph.bottom() - graph.height() * light_state[channel] / top)
        };
        painter.add(Shape::line(samples.iter().enumerate().map(point).collect(), Stroke::new(1.5, color)));
        let name = format!("{} to {top:.2}", channel.to_value().as_text().unwrap_or_default());
        legend.x = painter.text(legend, Align2::LEFT_TOP, name, FontId::proportional(11.0), color).right() + 8.0;
    }
    let corner = response.rect.right_top() + vec2(-6.0, 3.0);
    painter.text(corner, Align2::RIGHT_TOP, format!("{seconds} s"), FontId::proportional(11.0), DIM);
    painter.vline(lerp(graph.x_range(), passed), graph.top()..=band.bottom(), Stroke::new(1.0, TEXT));
}
