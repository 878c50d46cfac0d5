//! Sound files as real tools write them, and long ones.

use std::f64::consts::TAU;
use std::sync::Arc;

use tallow::internal::sound::Clip;

use crate::common::wav::{chunk, float, format, riff};
use crate::common::{Pack, Play, assert_says, check};
use crate::io::audio::{RATE, amplitude, fixture, listen};
use crate::io::stage::assert_near;

/// Six seconds of [`steps`], from `lame -V 6 --resample 48 --tt steps --add-id3v2` and `oggenc -q 2`.
const STEPS_MP3: &[u8] = include_bytes!("steps.mp3");
const STEPS_OGG: &[u8] = include_bytes!("steps.ogg");

/// A tone that is 100 Hz higher in each of six seconds, so that its place can be told.
fn steps(frame: usize) -> f32 {
    let seconds = frame as f64 / f64::from(RATE) % 6.0;
    (0.5 * (TAU * (301.0 + 100.0 * seconds.floor()) * seconds).sin()) as f32
}

/// The root mean square of how far the left ear is from [`steps`], taken from `first` on.
fn error_from(first: usize, heard: &[[f32; 2]]) -> f32 {
    let squares = heard.iter().zip(first..).map(|(frame, at)| (frame[0] - steps(at)).powi(2));
    (squares.sum::<f32>() / heard.len() as f32).sqrt()
}

/// Mono, of 16 bits and not compressed. One that is `piped` does not state its length.
fn flac(frames: usize, piped: bool) -> Vec<u8> {
    let crc = |bytes: &[u8], polynomial: u32, bits: u32| {
        let shift = |crc: u32, _| (crc << 1 ^ if crc >> (bits - 1) == 1 { polynomial } else { 0 }) & ((1 << bits) - 1);
        bytes.iter().fold(0, |crc, byte| (0..8).fold(crc ^ u32::from(*byte) << (bits - 8), shift))
    };
    let about = u64::from(RATE) << 44 | 15 << 36 | if piped { 0 } else { frames as u64 };
    let mut file = [&b"fLaC\x80\0\0\x22\x10\0\x10\0\0\0\0\0\0\0"[..], &about.to_be_bytes(), &[0; 16]].concat();
    for (number, first) in (0..frames).step_by(4096).enumerate() {
        let count = (frames - first).min(4096);
        let number = char::from_u32(number as u32).unwrap().to_string();
        let mut block = [&[0xff, 0xf8, 0x7a, 0x08], number.as_bytes(), &(count as u16 - 1).to_be_bytes()].concat();
        block.extend([crc(&block, 7, 8) as u8, 2]);
        block.extend((first..first + count).flat_map(|at| ((steps(at) * 32768.0) as i16).to_be_bytes()));
        block.extend((crc(&block, 0x8005, 16) as u16).to_be_bytes());
        file.extend(block);
    }
    file
}

fn radio(name: &str, bytes: &[u8]) -> Pack {
    let pack = fixture(&format!("[entities.radio]\nsound = {{ clip = '{name}', positional = false }}"));
    pack.write(name, bytes);
    pack
}

fn clip(play: &Play, name: &str) -> Arc<Clip> {
    play.game.simulation().state().assets.named(name).unwrap()
}

/// All of a WAV file's frames.
#[track_caller]
fn played(bytes: &[u8]) -> Vec<[f32; 2]> {
    let mut play = radio("it.wav", bytes).play();
    let mut frames = vec![[0.0; 2]; clip(play.clean(), "it.wav").frames() as usize];
    play.game.audio.render(RATE, &mut frames);
    frames
}

fn extensible(tag: u16, channels: u16, bits: u16, mask: u32) -> Vec<u8> {
    let guid = [0, 0, 0, 0, 0x10, 0, 0x80, 0, 0, 0xaa, 0, 0x38, 0x9b, 0x71];
    let more = [&[22, 0][..], &bits.to_le_bytes(), &mask.to_le_bytes(), &tag.to_le_bytes(), &guid].concat();
    format(0xfffe, channels, RATE, bits, &more)
}

#[test]
fn every_form_of_wav_has_the_same_samples() {
    let levels = [0.5, -0.25, 0.125];
    let whole = |width: usize| {
        Vec::from_iter(levels.iter().flat_map(|it| ((it * 2f64.powi(63)) as i64).to_le_bytes()[8 - width..].to_vec()))
    };
    let data = |bytes: &[u8]| chunk(b"data", bytes);
    let (plain, samples) = (format(1, 1, RATE, 16, &[]), data(&whole(2)));
    let sized = |size: u32| {
        [&b"RIFF"[..], &size.to_le_bytes(), b"WAVE", &plain, b"data", &size.to_le_bytes(), &whole(2)].concat()
    };
    let floats = data(levels.map(|it| (it as f32).to_le_bytes()).as_flattened());
    let mut low_24 = format(1, 1, RATE, 24, &[]);
    low_24[20] = 4;
    let ds64 = chunk(b"ds64", [0, 6, 3].map(u64::to_le_bytes).as_flattened());
    let tags = chunk(b"id3 ", &[7; 10]);
    let big = b"RIFX\0\0\0\x2aWAVEfmt \0\0\0\x10\0\x01\0\x01\0\0\xbb\x80\0\x01\x77\0\0\x02\0\x10data\0\0\0\x06\x40\0\xe0\0\x10\0";
    for (name, bytes) in [
        ("8 bits, and an odd size", riff(&[&format(1, 1, RATE, 8, &[]), &data(&[192, 96, 144]), &tags])),
        ("12 bits", riff(&[&format(1, 1, RATE, 12, &[]), &samples])),
        ("24 bits, and a long header", riff(&[&format(1, 1, RATE, 24, &[0; 24]), &data(&whole(3))])),
        ("24 bits in 32", riff(&[&low_24, &data(&[0, 0, 0x40, 0, 0, 0, 0xe0, 0xff, 0, 0, 0x10, 0])])),
        ("32 bits", riff(&[&format(1, 1, RATE, 32, &[0; 2]), &data(&whole(4))])),
        ("64 bits", riff(&[&extensible(1, 1, 64, 4), &data(&whole(8))])),
        ("float", riff(&[&format(3, 1, RATE, 32, &[0; 24]), &floats])),
        ("extensible float", riff(&[&extensible(3, 1, 32, 4), &floats])),
        ("double", riff(&[&format(3, 1, RATE, 64, &[]), &data(levels.map(f64::to_le_bytes).as_flattened())])),
        ("A-law", riff(&[&format(6, 1, RATE, 8, &[]), &data(&[0xa5, 0x35, 0x85])])),
        ("µ-law", riff(&[&extensible(7, 1, 8, 4), &data(&[0x8f, 0x1f, 0xaf])])),
        ("an odd list", riff(&[&chunk(b"JUNK", &[0; 28]), &plain, &chunk(b"LIST", b"INFOx"), &samples])),
        ("no padding", riff(&[&plain, &chunk(b"iXML", b"<a/>!")[..13], &samples])),
        ("the samples first", riff(&[&samples, &plain])),
        ("piped from ffmpeg", sized(u32::MAX)),
        ("piped from sox", sized(0x7fff_f000)),
        ("never finished", sized(0)),
        ("RF64", [&b"RF64\xff\xff\xff\xffWAVE"[..], &ds64, &plain, b"data\xff\xff\xff\xff", &whole(2), &tags].concat()),
        ("RIFX", big.to_vec()),
    ] {
        let heard = played(&bytes);
        let tolerance = if name.ends_with("law") { 0.02 } else { 0.0 };
        let is_right =
            |(frame, level): (&[f32; 2], f64)| frame.iter().all(|it| (f64::from(*it) - level).abs() <= tolerance);
        assert!(heard.len() == 3 && heard.iter().zip(levels).all(is_right), "{name}: {heard:?}");
    }
}

#[test]
fn adpcm_keeps_a_short_last_block_and_drops_its_padding() {
    // Blocks of 9 and of 4 frames that stay at the level in their headers.
    let ima = |level: u8| vec![0, level, 0, 0, 0, 0, 0, 0];
    let microsoft = |level: u8| vec![0, 16, 0, 0, level, 0, level, 0];
    let wav = |tag: u16, fact: u32, data: &[u8]| {
        let mut header = format(tag, 1, RATE, 4, &[2, 0, 0, 0]);
        header[20] = 8;
        riff(&[&header, &chunk(b"fact", &fact.to_le_bytes()), &chunk(b"data", data)])
    };
    for (bytes, counts) in [
        (wav(0x11, 14, &[ima(0x40), ima(0x20)].concat()), [9, 5]),
        (wav(0x11, 0, &[ima(0x40), ima(0x20)].concat()[..13]), [9, 3]),
        (wav(2, 7, &[microsoft(0x40), microsoft(0x20)].concat()), [4, 3]),
    ] {
        assert_eq!(played(&bytes), [vec![[0.5; 2]; counts[0]], vec![[0.25; 2]; counts[1]]].concat());
    }
}

#[test]
fn more_than_two_channels_are_mixed_down_by_their_speakers() {
    let (left, right, middle) = ([0.707, 0.0], [0.0, 0.707], [0.707; 2]);
    for (mask, shares) in [
        (0, vec![[1.0, 0.0], [0.0, 1.0], left, right]),
        (0x107, vec![[1.0, 0.0], [0.0, 1.0], middle, middle]),
        (0x60f, vec![[1.0, 0.0], [0.0, 1.0], middle, [0.5; 2], left, right]),
    ] {
        // Each channel has one frame to itself.
        let count = shares.len();
        let samples = Vec::from_iter((0..count * count).flat_map(|at| f32::from(at % (count + 1) == 0).to_le_bytes()));
        let heard = played(&riff(&[&extensible(3, count as u16, 32, mask), &chunk(b"data", &samples)]));
        assert_eq!(heard.len(), count);
        heard.as_flattened().iter().zip(shares.as_flattened()).for_each(|(got, share)| assert_near(*got, *share, 1e-3));
    }
}

/// Half a second from `oggenc -q 3`, with a tone of 0.1 at 300, 400, 500, 100, 600 and 700 Hz on the six speakers.
#[test]
fn each_channel_of_a_surround_ogg_goes_to_its_side() {
    let heard = listen(radio("it.ogg", include_bytes!("surround.ogg")).play().clean(), 0.5);
    let (left, right) = ([0.707, 0.0], [0.0, 0.707]);
    for (hertz, shares) in
        [(300, [1.0, 0.0]), (400, [0.0, 1.0]), (500, [0.707; 2]), (100, [0.5; 2]), (600, left), (700, right)]
    {
        (0..2).for_each(|ear| assert_near(amplitude(&heard, ear, hertz as f32), 0.1 * shares[ear], 0.015));
    }
}

#[test]
fn an_mp3_may_begin_in_the_middle_of_a_frame() {
    let mut play = radio("cut.mp3", &STEPS_MP3[STEPS_MP3.len() * 3 / 4..]).play();
    let seconds = clip(play.clean(), "cut.mp3").frames() as f32 / RATE as f32;
    listen(&mut play, seconds - 0.5);
    assert_near(amplitude(&listen(&mut play, 0.2), 0, 801.0), 0.5, 0.02);
}

#[test]
fn a_sample_that_is_no_number_is_silence() {
    assert_eq!(played(&float(RATE, [f32::NAN, f32::INFINITY, 0.5])), [[0.0; 2], [0.0; 2], [0.5; 2]]);
}

fn long_files() -> [(&'static str, Vec<u8>); 6] {
    let frames = 6 * RATE as usize;
    [
        ("long.wav", float(RATE, (0..frames).map(steps))),
        ("long.flac", flac(frames, false)),
        ("piped.flac", flac(frames, true)),
        ("long.ogg", STEPS_OGG.to_vec()),
        ("long.mp3", STEPS_MP3.to_vec()),
        ("mp3.wav", riff(&[&format(0x55, 1, RATE, 0, &[0; 14]), &chunk(b"data", STEPS_MP3)])),
    ]
}

#[test]
fn a_long_file_is_streamed_and_loops_with_no_gap() {
    for (name, bytes) in long_files() {
        let mut play = radio(name, &bytes).play();
        let clip = clip(play.clean(), name);
        assert_eq!((clip.is_streamed(), clip.frames()), (true, 6 * u64::from(RATE)), "{name}");
        // To be one frame out would give an error of 0.014 at the least.
        let heard = listen(&mut play, 6.5);
        let error = error_from(0, &heard).max(error_from(6 * RATE as usize, &heard[6 * RATE as usize..]));
        assert!(error < 0.012, "{name}: {error}");
        play.ticks(1).clean();
    }
}

#[test]
fn music_goes_on_from_its_place_after_a_load_a_rewind_and_a_reload() {
    for (name, bytes) in long_files() {
        let pack = radio(name, &bytes);
        let mut play = Play::open(tallow::game::Options { history: true, ..pack.options() });
        let check = |play: &mut Play, seconds: f32| {
            let error = error_from((seconds * RATE as f32) as usize + 960, &listen(play.clean(), 0.25)[960..]);
            assert!(error < 0.025, "{name} at {seconds}: {error}");
        };
        // Two seconds, and then six more of the clip in three.
        play.ticks(120).eval("world.find('radio').sound.pitch = 2");
        play.ticks(180).eval("world.find('radio').sound.pitch = 1");
        play.ticks(90).game.save("slot").unwrap();
        let mut later = pack.play();
        later.game.load("slot").unwrap();
        assert_eq!(later.hash(), play.hash());
        check(&mut later, 3.5);

        play.game.seek(89);
        check(play.ticks(1), 1.5);
        pack.write(name, flac(6 * RATE as usize, name != "piped.flac"));
        check(play.reload(), 1.75);
    }
}

#[test]
fn music_may_be_longer_than_ten_minutes() {
    // The header of this gives the length of the first piece alone.
    let joined = STEPS_MP3.repeat(110);
    let mut play = radio("long.mp3", &joined).play();
    let seconds = clip(play.clean(), "long.mp3").frames() / u64::from(RATE);
    assert!((660..670).contains(&seconds), "{seconds}");
    assert!(error_from(0, &listen(&mut play, 0.5)) < 0.02);
}

#[test]
fn a_long_file_that_is_cut_short_is_refused_when_it_loads() {
    for (name, bytes) in [("long.flac", flac(8 * RATE as usize, false)), ("long.ogg", STEPS_OGG.to_vec())] {
        radio(name, &bytes[..bytes.len() * 9 / 10]).play().one_diagnostic(&[name, "cut short"]);
    }
    radio("two.ogg", &STEPS_OGG.repeat(2)).play().one_diagnostic(&["two.ogg", "several joined"]);
}

fn checked(pack: &Pack) -> Vec<String> {
    check(&pack.layout()).unwrap().diagnostics.iter().map(ToString::to_string).collect()
}

#[test]
fn an_mp3_that_is_shorter_than_its_header_says_plays_with_a_warning() {
    for percent in [28, 60, 95] {
        let mut play = radio("cut.mp3", &STEPS_MP3[..STEPS_MP3.len() * percent / 100]).play();
        assert!(error_from(0, &listen(&mut play, 0.5)) < 0.02);
        play.ticks(1).one_diagnostic(&["warning", "cut.mp3", "cut short", "of the 6.00 seconds"]);
    }
}

#[test]
fn check_finds_damage_in_the_middle_of_a_file() {
    for (name, bytes) in long_files() {
        assert_eq!(checked(&radio(name, &bytes)), [""; 0], "{name}");
    }
    let short = ("short.flac", flac(RATE as usize, false));
    for (name, mut bytes) in long_files().into_iter().skip(1).chain([short]) {
        let middle = bytes.len() / 2;
        bytes[middle..middle + 3000].fill(0);
        let found = checked(&radio(name, &bytes));
        let cause = if name.contains("mp3") { "has lost a part" } else { "damaged and left out" };
        assert_says(&found[0], &["warning", name, cause]);
    }
}

#[test]
fn tags_around_a_flac_are_passed_over() {
    let id3v1 = [&b"TAG"[..], &[b' '; 125]].concat();
    let ape = |flags: u32| [&b"APETAGEX"[..], [2000, 32, 0, flags, 0, 0].map(u32::to_le_bytes).as_flattened()].concat();
    let ape = [ape(0xa000_0000), ape(0x8000_0000)].concat();
    let id3v2 = [&b"ID3\x03\0\0\0\0\0\x10"[..], &[0; 16]].concat();
    for frames in [10_000, 6 * RATE as usize] {
        let sound = &flac(frames, false)[..];
        for parts in [[&[][..], sound, &id3v1], [&id3v2, sound, &id3v1], [sound, &ape, &id3v1]] {
            let mut play = radio("it.flac", &parts.concat()).play();
            assert_eq!(clip(play.clean(), "it.flac").frames(), frames as u64);
        }
    }
}

#[test]
fn mpeg_layers_one_and_two_are_read_and_free_format_is_named() {
    // Silent frames of one channel, at 48 kHz and 64 kbit/s.
    let silence = |header: [u8; 4], size: usize| [&header[..], &vec![0; size - 4]].concat().repeat(20);
    for (header, size, frames) in [([0xff, 0xff, 0x24, 0xc0], 64, 384), ([0xff, 0xfd, 0x44, 0xc0], 192, 1152)] {
        let mut play = radio("it.mp3", &silence(header, size)).play();
        assert_eq!(clip(play.clean(), "it.mp3").frames(), 20 * frames);
    }
    let free = silence([0xff, 0xfb, 0x04, 0xc0], 500);
    for tag in [&[][..], b"ID3\x03\0\0\0\0\0\x02\0\0"] {
        radio("it.mp3", &[tag, &free].concat()).play().one_diagnostic(&["it.mp3", "free format"]);
    }
    radio("it.mp3", &[7; 5000]).play().one_diagnostic(&["it.mp3", "not a WAV, Ogg, FLAC or MP3"]);
}

#[test]
fn two_files_that_one_name_fits_are_reported() {
    let pack = fixture("");
    pack.write("tone.ogg", STEPS_OGG);
    let mut play = pack.play();
    play.eval("audio.play('tone.ogg'), audio.play('tone.wav')");
    play.clean().eval("audio.play('tone')");
    play.one_diagnostic(&["warning", "tone.ogg", "could be this file or tone.wav"]);
}
