//! What an export may write over, and what its players see of an error.

use std::fs;
use std::io::Write;

use glam::UVec2;
use tallow::game::Options;
use tallow::render::Renderer;

use crate::common::{Pack, Play, Ran, assert_says};
use crate::engine::fixtures::with_script;

/// With a stand-in for the program, which is large.
fn export(pack: &Pack) -> Ran {
    fs::write(pack.beside("program"), "a program").unwrap();
    pack.tallow("export", &["--out", "out", "--program", "program"])
}

fn zip_by_hand(manifest: &str) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let date = zip::DateTime::from_date_and_time(2020, 1, 1, 0, 0, 0).unwrap();
    zip.start_file("pack.toml", zip::write::SimpleFileOptions::default().last_modified_time(date)).unwrap();
    zip.write_all(manifest.as_bytes()).unwrap();
    zip.finish().unwrap().into_inner()
}

#[test]
fn what_no_export_of_this_game_wrote_is_not_written_over() {
    let pack = Pack::new(&[]);
    fs::create_dir(pack.beside("out")).unwrap();
    for own in [b"precious".to_vec(), zip_by_hand("name = 'game'")] {
        fs::write(pack.beside("out/game.zip"), &own).unwrap();
        assert_says(&export(&pack).exits(1).stderr, &["other files"]);
        assert_eq!(fs::read(pack.beside("out/game.zip")).unwrap(), own);
    }
    fs::remove_file(pack.beside("out/game.zip")).unwrap();
    export(&pack).exits(0);

    let players = zip_by_hand("name = 'night'");
    fs::write(pack.beside("out/mods/night.zip"), &players).unwrap();
    pack.write("mods/night/pack.toml", "name = 'night'");
    assert_says(&export(&pack).exits(1).stderr, &["night.zip", "in the way"]);
    assert_eq!(fs::read(pack.beside("out/mods/night.zip")).unwrap(), players);

    pack.write("pack.toml", "name = 'other'");
    assert_says(&export(&pack).exits(1).stderr, &["another game"]);
}

#[test]
fn an_export_that_fails_leaves_the_earlier_one_whole() {
    let pack = Pack::new(&[]);
    export(&pack).exits(0);
    let contents = || {
        let files = fs::read_dir(pack.beside("out")).unwrap().flatten();
        std::collections::BTreeMap::from_iter(files.map(|file| (file.file_name(), fs::read(file.path()).ok())))
    };
    let before = contents();
    pack.write("scenes/main.toml", "entities.new = {}");
    pack.tallow("export", &["--out", "out", "--program", "game"]).exits(1);
    assert!(contents() == before);
}

#[test]
fn players_see_no_source_unless_the_pack_has_developer_keys() {
    let pack = with_script("return { update = function() if game.tick == 2 then local secret = nil + 1 end end }");
    let mut renderer = Renderer::headless().unwrap();
    for (manifest, shows_source) in [("name = 'game'", false), ("name = 'game'\ndeveloper_keys = true", true)] {
        pack.write("pack.toml", manifest);
        let mut play = Play::open(Options { is_exported: true, ..pack.options() });
        let mut top = |play: &mut Play| {
            let picture = tallow::game::capture(&play.game, &mut renderer, UVec2::new(320, 180));
            picture.into_raw()[..320 * 4 * 90].to_vec()
        };
        let before = top(play.ticks(1));
        assert_eq!(top(play.ticks(2)) != before, shows_source);
        assert_eq!(play.diagnostics().concat().contains("secret"), shows_source);
        let notice = play.game.log.notice().map(|notice| notice.text.as_str());
        assert_eq!(notice, (!shows_source).then_some("Something went wrong in the game."));
        assert_eq!(fs::read_dir(pack.beside("saves/reports")).unwrap().count(), 1);
    }
}
