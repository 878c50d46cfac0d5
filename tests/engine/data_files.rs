//! JSON, TOML, CSV and text files that scripts read.

use crate::common::{Pack, Play, assert_says, check};

const SHOW: &str = "local function show(value)
        if type(value) ~= 'table' then return if type(value) == 'string' then `'{value}'` else tostring(value) end
        local parts = {}
        for key, inner in value do table.insert(parts, `{key}={show(inner)}`) end
        table.sort(parts)
        return `({table.concat(parts, ' ')})`
    end
    return show";

fn game(files: &[(&str, &str)]) -> Pack {
    let pack = Pack::new(files);
    pack.write("scripts/show.lua", SHOW);
    pack
}

fn read(play: &mut Play, path: &str) -> String {
    play.eval(&format!("print(require('show')(game.read('{path}')))"));
    play.printed().join("\n")
}

#[test]
fn a_spreadsheet_reads_the_same_however_it_was_saved() {
    let clean = "id,weight,rare,code,about\nsword,1.5,true,007,\"Sharp, \"\"very\"\"\nand old\"\nÜ,2,false,010,\n";
    let european =
        "id;weight;rare;code;about\nsword;1,5;TRUE;007;\"Sharp, \"\"very\"\"\nand old\"\nÜ;2;FALSE;010;\n;;;;\n";
    let tabbed = european.replace("1,5", "1.5").replace(';', "\t");
    let files = [
        clean.as_bytes().to_vec(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        clean.replace("about", " about ,,").into_bytes(),
        european.as_bytes().to_vec(),
        format!("sep=;\n{european}").into_bytes(),
        format!("\u{feff}{tabbed}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    let expected = "(1=(about='Sharp, \"very\"\nand old' code='007' id='sword' rare=true weight=1.5) \
        2=(code='010' id='Ü' rare=false weight=2))";
    for (index, file) in files.iter().enumerate() {
        let pack = game(&[]);
        pack.write("Data/Items.CSV", file);
        assert_eq!(read(pack.play().clean(), "data\\\\items.csv"), expected, "{index}");
    }
}

#[test]
fn files_merge_across_mods() {
    let pack = game(&[
        ("items.csv", "id,cost,name\nsword,5,Sword\naxe,7,Axe\nbow,9,Bow\n"),
        ("rules.json", r#"{ "hero": { "speed": 1, "gear": ["a"], "luck": 2 }, "behaviours": ["x"] }"#),
        ("data/rules.toml", "[hero]\nspeed = 1\nluck = 2"),
        ("intro.txt", "Once"),
        ("mods/more/pack.toml", "name = 'more'"),
        ("mods/more/items.csv", "cost;name;id\n6,5;;sword\n!remove;;axe\n1;2000;club\n"),
        ("mods/more/rules.json", r#"{ "hero": { "gear": ["b"], "luck": "!remove" }, "behaviours": ["y"] }"#),
        ("mods/more/data/rules.toml", "hero.speed = 3"),
        ("mods/more/intro.txt", "Twice\r\nupon"),
    ]);
    let mut play = pack.play();
    let items =
        "(1=(cost=6.5 id='sword' name='Sword') 2=(cost=9 id='bow' name='Bow') 3=(cost=1 id='club' name='2000'))";
    assert_eq!(read(&mut play, "items.csv"), items);
    assert_eq!(read(&mut play, "rules.json"), "(behaviours=(1='y') hero=(gear=(1='b') speed=1))");
    assert_eq!(read(&mut play, "data/rules.toml"), "(hero=(luck=2 speed=3))");
    assert_eq!(read(play.clean(), "intro.txt"), "'Twice\nupon'");
    assert_eq!(check(&pack.layout()).unwrap().diagnostics, []);
}

#[test]
fn a_file_read_at_the_top_of_a_script_reloads_rewinds_and_outlasts_a_mistake() {
    let main = "local rules, sum = game.read('rules.json'), 0
        return { update = function() sum += rules.gain print(sum) end }";
    let pack = game(&[("scripts/main.lua", main), ("rules.json", r#"{ "gain": 1 }"#)]);
    let mut play = pack.play();
    play.ticks(2).game.save("early").unwrap();
    pack.write("rules.json", r#"{ "gain": 10 }"#);
    let hash = play.reload().ticks(1).hash();
    pack.write("rules.json", "{\n\"gain\": 20,\n}");
    assert_eq!(play.reload().ticks(1).printed(), ["1", "2", "12", "22"]);
    play.one_diagnostic(&["rules.json:3", "comma"]).game.seek(3);
    assert_eq!(play.hash(), hash);
    pack.write("rules.json", r#"{ "gain": 100 }"#);
    play.reload().game.load("early").unwrap();
    assert_eq!(play.ticks(1).printed(), ["102"]);
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (base, of_mod, parts) in [
        ("a,b,a\n1,2,3", "", &["items.csv:1", "two columns", "\"a\""][..]),
        ("a,b\n\n1,x,y", "", &["items.csv:3", "\"y\"", "column 3", "quotes"]),
        ("a,b\nx,1\ny,2\nz,1O", "", &["warning", "items.csv:4", "\"1O\"", "text"]),
        ("a,b\nx,1", "a,b\nx,many", &["[more] data/items.csv:2", "b: expected a number", "many"]),
    ] {
        let pack = game(&[("data/items.csv", base), ("mods/more/pack.toml", "name = 'more'")]);
        pack.write("mods/more/data/items.csv", of_mod);
        assert_says(&check(&pack.layout()).unwrap().diagnostics[0].to_string(), parts);
    }
    let pack = game(&[("data/items.csv", "a")]);
    assert_says(&pack.play().error_of("game.read('data/items')"), &["data file", "data/items.csv"]);
    assert_says(&pack.play().error_of("game.read('../../secret.txt')"), &["inside the pack"]);
}
