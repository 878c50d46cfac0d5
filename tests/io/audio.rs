use std::f32::consts::TAU;

use tallow::internal::audio::MAX_VOICES;

use crate::common::wav::{chunk, float, format, riff};
use crate::common::{Pack, Play, assert_says};
use crate::io::stage::assert_near;

pub const RATE: u32 = 48_000;
const TONES: &[u8] = include_bytes!("tones.ogg");

/// Half a second at half of full scale.
pub fn tone(rate: u32, hertz: f32) -> Vec<u8> {
    float(rate, (0..rate / 2).map(|n| 0.5 * (TAU * hertz * n as f32 / rate as f32).sin()))
}

/// A pack with a camera at the origin, `tone.wav` of 200 Hz, and `flat.wav`, which stays at 0.5.
pub fn fixture(entities: &str) -> Pack {
    let pack = Pack::new(&[("scenes/main.toml", &format!("[entities.ears]\ncamera = {{}}\n{entities}"))]);
    pack.write("tone.wav", tone(8000, 200.0));
    pack.write("flat.wav", float(8000, std::iter::repeat_n(0.5, 4000)));
    pack
}

pub fn listen(play: &mut Play, seconds: f32) -> Vec<[f32; 2]> {
    let mut frames = vec![[0.0; 2]; (seconds * RATE as f32) as usize];
    play.game.audio.render(RATE, &mut frames);
    frames
}

/// The amplitude of one frequency in one ear.
pub fn amplitude(frames: &[[f32; 2]], ear: usize, hertz: f32) -> f32 {
    let turning = frames
        .iter()
        .zip(0..)
        .map(|(frame, n)| glam::Vec2::from_angle(TAU * hertz * n as f32 / RATE as f32) * frame[ear]);
    turning.sum::<glam::Vec2>().length() * 2.0 / frames.len() as f32
}

/// The gain on `flat.wav` in each ear, once any change has had its time.
#[track_caller]
fn assert_gains(play: &mut Play, expected: [f32; 2]) {
    let last = *listen(play, 0.02).last().unwrap();
    assert_near(last[0] * 2.0, expected[0], 1e-3);
    assert_near(last[1] * 2.0, expected[1], 1e-3);
}

#[test]
fn a_sound_plays_once_at_its_pitch_and_volume() {
    let pack = fixture("");
    let mut play = pack.play();
    play.eval("audio.play('tone')");
    let heard = listen(play.ticks(3), 0.5);
    assert_near(amplitude(&heard, 0, 200.0), 0.5, 0.005);
    assert_near(amplitude(&heard, 1, 200.0), 0.5, 0.005);
    assert!(listen(play.ticks(1), 0.1)[1..].iter().all(|frame| *frame == [0.0; 2]));

    play.eval("audio.play('TONE.wav', { pitch = 2, volume = 0.5 })");
    assert_near(amplitude(&listen(&mut play, 0.25), 0, 400.0), 0.25, 0.005);
    assert!(listen(play.clean(), 0.1)[1..].iter().all(|frame| *frame == [0.0; 2]));
}

#[test]
fn every_sample_rate_sounds_the_same() {
    for rate in [11_025, 44_100, 48_000, 96_000, 384_000] {
        let pack = fixture("");
        pack.write("tone.wav", tone(rate, 200.0));
        let mut play = pack.play();
        play.eval("audio.play('tone.wav')");
        assert_near(amplitude(&listen(play.clean(), 0.4), 0, 200.0), 0.5, 0.01);
    }
}

#[test]
fn an_ogg_keeps_its_channels_and_loops_with_no_gap() {
    let pack = fixture("[entities.radio]\nsound = { clip = 'tones.ogg', positional = false }");
    pack.write("tones.ogg", TONES);
    // A gap at each turn would put the turns out of phase, and they would cancel.
    let heard = listen(pack.play().clean(), 2.0);
    assert_near(amplitude(&heard, 0, 440.0), 0.5, 0.02);
    assert_near(amplitude(&heard, 1, 880.0), 0.5, 0.02);
    assert_near(amplitude(&heard, 0, 880.0), 0.0, 0.01);
}

#[test]
fn a_positional_sound_fades_with_distance_and_pans_with_the_camera() {
    let pack = fixture("[entities.hum]\nsound = { clip = 'flat.wav', near = 2, range = 10 }");
    let mut play = pack.play();
    for (z, gain) in [(-1, 1.0), (-2, 1.0), (-4, 0.5 * 0.75), (8, 0.25 * 0.25), (-10, 0.0)] {
        play.eval(&format!("world.find('hum').position = vector.create(0, 0, {z})"));
        assert_gains(&mut play, [gain; 2]);
    }
    play.eval("world.find('hum').position = vector.create(2, 0, 0)");
    assert_gains(&mut play, [0.1f32.sqrt(), 1.0]);
    play.eval("world.find('ears').rotation = vector.create(0, 180, 0)");
    assert_gains(&mut play, [1.0, 0.1f32.sqrt()]);
    play.eval("world.find('hum').sound.positional = false");
    assert_gains(&mut play, [1.0; 2]);
}

#[test]
fn an_entitys_sound_follows_it_and_outlives_it() {
    let pack = fixture("[entities.bird]");
    let mut play = pack.play();
    play.eval("world.find('bird'):play_sound('flat.wav', { near = 2, range = 10 })");
    assert_gains(&mut play, [1.0; 2]);
    play.eval("world.find('bird').position = vector.create(0, 4, 0)");
    play.eval("world.find('bird'):despawn()");
    assert_gains(play.ticks(1), [0.375; 2]);
    play.eval("audio.stop('tone.wav')");
    assert_gains(&mut play, [0.375; 2]);
    play.eval("audio.stop('flat')");
    assert_gains(&mut play, [0.0; 2]);
}

#[test]
fn groups_scale_their_sounds_and_master_all() {
    let pack = fixture("[entities.theme]\nsound = { clip = 'flat.wav', group = 'music' }");
    let mut play = pack.play();
    play.eval("audio.set_volume('effects', 0), audio.play('tone.wav')");
    assert_gains(&mut play, [1.0; 2]);
    play.eval("audio.set_volume('music', 0.5), audio.set_volume('master', 0.4)");
    assert_gains(&mut play, [0.2; 2]);
    assert_eq!(play.number("audio.volume('music')"), 0.5);
}

#[test]
fn loops_and_volumes_survive_a_save_and_single_sounds_do_not() {
    let pack = fixture("");
    let mut play = pack.play();
    play.eval("world.spawn({ sound = { clip = 'flat.wav' } }), audio.set_volume('effects', 0.5)");
    play.ticks(1).game.save("slot").unwrap();
    let mut later = pack.play();
    later.eval("audio.play('tone.wav')");
    later.game.load("slot").unwrap();
    assert!(
        listen(later.ticks(1).clean(), 1.2).as_flattened()[2000..].iter().all(|sample| (sample - 0.25).abs() < 1e-5)
    );
}

#[test]
fn a_loop_stops_without_a_click() {
    for stop in ["sound.playing = false", "sound = nil", "sound.volume = 0"] {
        let pack = fixture("[entities.hum]\nsound = { clip = 'flat.wav' }");
        let mut play = pack.play();
        let mut heard = listen(&mut play, 0.1);
        play.eval(&format!("world.find('hum').{stop}"));
        heard.extend(listen(&mut play, 0.02));
        assert_near(heard[0][0], 0.5, 1e-5);
        assert_eq!(heard[heard.len() - 1], [0.0; 2]);
        assert!(heard.windows(2).all(|pair| (pair[0][0] - pair[1][0]).abs() < 0.002));
    }
}

#[test]
fn a_playing_loop_reloads_and_a_broken_file_leaves_the_last_good_one() {
    let pack = fixture("[entities.hum]\nsound = { clip = 'tone.wav' }");
    let mut play = pack.play();
    assert_near(amplitude(&listen(&mut play, 0.4), 0, 200.0), 0.5, 0.01);
    pack.write("tone.wav", float(8000, (0..80).map(|n| 0.5 * (TAU * 300.0 * n as f32 / 8000.0).sin())));
    assert_near(amplitude(&listen(play.reload().clean(), 0.4), 0, 300.0), 0.5, 0.01);
    pack.write("tone.wav", "RIFF");
    play.reload().ticks(1).one_diagnostic(&["tone.wav", "not a whole WAV"]);
    assert_near(amplitude(&listen(&mut play, 0.4), 0, 300.0), 0.5, 0.01);
}

#[test]
fn a_crowd_of_sounds_keeps_the_loudest_and_never_clips() {
    let pack = fixture("");
    let mut play = pack.play();
    play.eval("audio.play('flat', { volume = 0.1 }) for _ = 1, 500 do audio.play('flat', { volume = 0.01 }) end");
    assert_gains(&mut play, [0.1 + 0.01 * (MAX_VOICES - 1) as f32; 2]);

    play.eval("audio.stop() for _ = 1, 20 do audio.play('tone') end");
    let heard = &listen(&mut play, 0.4)[4800..];
    assert_near(amplitude(heard, 0, 200.0), 1.0, 0.05);
    // Clipping would make a square wave, with a third of its amplitude at three times its pitch.
    assert_near(amplitude(heard, 0, 600.0), 0.0, 0.03);
}

#[test]
fn files_that_cannot_play_are_refused_with_the_reason() {
    let of_format = |tag, channels, rate| riff(&[&format(tag, channels, rate, 16, &[]), &chunk(b"data", &[0; 400])]);
    for (bytes, says) in [
        (b"FORM and so on".to_vec(), "not a WAV, Ogg, FLAC or MP3"),
        (b"ID3 and so on".to_vec(), "not a whole Ogg, FLAC or MP3"),
        (float(8000, []), "no samples"),
        (of_format(1, 0, 8000), "0 channels"),
        (of_format(1, 1, 0), "0 samples a second"),
        (of_format(0x31, 1, 8000), "in the format 0x0031"),
        (tone(8000, 200.0)[..100].to_vec(), "not a whole WAV"),
        (TONES[..TONES.len() - 10].to_vec(), "cut short"),
        (TONES.repeat(2), "several joined"),
    ] {
        let pack = fixture("[entities.hum]\nsound = { clip = 'bad.wav' }");
        pack.write("bad.wav", bytes);
        pack.play().ticks(2).one_diagnostic(&["bad.wav", says]);
    }
}

#[test]
fn mistakes_are_named() {
    let pack = fixture("");
    let mut play = pack.play();
    for (lua, says) in [
        ("audio.play('tnoe.wav')", "did you mean \"tone.wav\""),
        ("audio.play('tone', { pitch = 0 })", "from 0.01 to 16"),
        ("audio.play('tone', { range = 1 })", "more than `near`"),
        ("audio.set_volume('musik', 1)", "did you mean \"music\""),
        ("audio.set_volume('music', 50)", "from 0 to 1"),
    ] {
        assert_says(&play.error_of(lua), &[says]);
    }
}

#[test]
fn a_stop_is_heard_after_more_sounds_than_a_tick_takes() {
    let pack = fixture("");
    let mut play = pack.play();
    play.eval("for _ = 1, 5000 do audio.play('flat.wav') end audio.stop()");
    play.one_diagnostic(&["warning", "4096 sounds"]);
    assert!(listen(&mut play, 0.02).iter().all(|frame| *frame == [0.0; 2]));
}
