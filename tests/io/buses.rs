//! Effects on groups of sounds, and the music.

use crate::common::wav::float;
use crate::common::{Pack, Play, assert_says};
use crate::io::audio::{RATE, amplitude, fixture, listen, tone};
use crate::io::stage::assert_near;

/// Also has `high.wav`, of 3,200 Hz, and `click.wav`.
fn pack(entities: &str) -> Pack {
    let pack = fixture(entities);
    pack.write("high.wav", tone(RATE, 3200.0));
    pack.write("click.wav", float(RATE, (0..2400).map(|n| 0.5 * (n as f32 / 20.0).sin())));
    pack
}

/// How loud the low and the high tone are, once any change has had its time.
fn tones(play: &mut Play) -> [f32; 2] {
    listen(play, 0.1);
    let heard = listen(play, 0.05);
    [200.0, 3200.0].map(|hertz| amplitude(&heard, 0, hertz) * 2.0)
}

fn power(frames: &[[f32; 2]]) -> f32 {
    frames.as_flattened().iter().map(|sample| sample * sample).sum::<f32>() / frames.len() as f32
}

#[test]
fn a_low_pass_takes_12_db_an_octave_from_its_group_alone() {
    let pack = pack("[entities.wall]\nsound_bus = { group = 'ambience', low_pass = 800 }");
    let mut play = pack.play();
    play.eval("audio.play('tone', { group = 'ambience' }) audio.play('high', { group = 'ambience' })");
    let [low, high] = tones(&mut play);
    assert_near(low, 1.0, 0.02);
    assert_near(high, 1.0 / 16.0, 0.005);
    play.eval("audio.stop() audio.play('high')");
    assert_near(tones(&mut play)[1], 1.0, 0.01);

    pack.edit("scenes/main.toml", "group = 'ambience', low_pass = 800", "low_pass = 3200");
    assert_near(tones(play.reload())[1], 0.5_f32.sqrt(), 0.01);
    play.eval("world.find('wall').sound_bus.enabled = false");
    assert_near(tones(play.clean())[1], 1.0, 0.01);
}

#[test]
fn an_echo_falls_by_60_db_in_its_time_and_outlasts_its_bus() {
    for seconds in [0.8, 3.0] {
        let pack = pack(&format!("[entities.cave]\nsound_bus = {{ reverb = 0.5, reverb_time = {seconds} }}"));
        let mut play = pack.play();
        play.eval("audio.play('click')");
        listen(&mut play, 0.2);
        let early = power(&listen(&mut play, 0.2));
        play.eval("world.find('cave'):despawn()");
        listen(&mut play, seconds / 2.0 - 0.2);
        assert!(early > 1e-5, "{early}");
        assert_near(10.0 * (power(&listen(&mut play, 0.2)) / early).log10(), -30.0, 4.0);
        listen(&mut play, 2.0 * seconds);
        assert_eq!(power(&listen(play.clean(), 0.1)), 0.0);
    }
}

#[test]
fn music_ducks_under_speech_and_comes_back() {
    let pack = pack("[entities.mix]\nsound_bus = { group = 'music', duck_under = 'voice', duck_volume = 0.25 }");
    let mut play = pack.play();
    play.eval("audio.music('tone', { fade = 0 }) audio.play('high', { volume = 0.5 })");
    assert_near(tones(&mut play)[0], 1.0, 0.01);
    play.eval("audio.stop() audio.play('high', { group = 'voice' })");
    let [music, speech] = tones(&mut play);
    assert_near(music, 0.25, 0.01);
    assert_near(speech, 1.0, 0.01);
    listen(&mut play, 1.1);
    assert_near(tones(play.clean())[0], 1.0, 0.01);
    assert_says(&play.error_of("world.find('mix').sound_bus.duck_under = 'music'"), &["duck_under", "another"]);
}

#[test]
fn music_cross_fades_at_even_power_through_scenes_and_saves() {
    let pack = pack("");
    let mut play = pack.play();
    play.eval("audio.music('tone', { fade = 0 })");
    assert_near(tones(&mut play)[0], 1.0, 0.01);
    play.eval("audio.music('high', { fade = 2 }) world.load_scene('main')");
    play.ticks(30).eval("audio.music('HIGH.wav', { fade = 2 })");
    play.ticks(30).game.save("half").unwrap();
    let hash = play.hash();
    tones(&mut play).into_iter().for_each(|level| assert_near(level, 0.5_f32.sqrt(), 0.01));
    assert_near(tones(play.ticks(60))[0], 0.0, 0.001);

    play.game.load("half").unwrap();
    assert_eq!(play.hash(), hash);
    tones(&mut play).into_iter().for_each(|level| assert_near(level, 0.5_f32.sqrt(), 0.01));
    play.eval("audio.music(nil, { fade = 0.5 })");
    assert_eq!(tones(play.ticks(30).clean()), [0.0; 2]);
}

#[test]
fn two_tracks_that_begin_in_one_tick_are_both_heard() {
    let mut play = pack("").play();
    play.eval("audio.music('tone', { fade = 0 }) audio.music('high', { fade = 2 })");
    tones(play.ticks(60).clean()).into_iter().for_each(|level| assert_near(level, 0.5_f32.sqrt(), 0.01));
}
