//! `tallow lsp`, spoken to as a text editor would.

use std::io::BufReader;
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use super::{SCENE, lamp};
use crate::common::{Pack, assert_says, tallow};

struct Editor {
    server: Child,
    replies: BufReader<ChildStdout>,
    /// Of the file that is open.
    uri: String,
}

impl Editor {
    fn open(file: &Path, text: &str) -> Editor {
        let mut server = tallow().arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut editor = Editor { server, replies, uri: format!("file://{}", file.display()).replace(' ', "%20") };
        editor.ask("initialize", json!({ "capabilities": {} }));
        editor.tell("initialized", json!({}));
        editor.tell("textDocument/didOpen", json!({ "textDocument": { "uri": editor.uri, "text": text } }));
        editor
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn tell(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params).into());
    }

    fn next(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let read = || json!(Message::read(&mut self.replies).unwrap().expect("the server has ended"));
        std::iter::repeat_with(read).find(is_wanted).unwrap()
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(Request::new(1.into(), method.into(), params).into());
        self.next(|message| message["id"] == 1)["result"].take()
    }

    fn change(&mut self, text: &str) {
        let params = json!({ "textDocument": { "uri": self.uri }, "contentChanges": [{ "text": text }] });
        self.tell("textDocument/didChange", params);
    }

    fn diagnostics(&mut self) -> Value {
        let uri = self.uri.clone();
        self.next(|message| message["params"]["uri"] == uri)["params"]["diagnostics"].take()
    }

    /// Asks about the place where the text has a `|`.
    fn ask_at(&mut self, method: &str, text: &str) -> Value {
        self.change(&text.replace('|', ""));
        let before = text.split('|').next().unwrap();
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": before.matches('\n').count(), "character": column });
        self.ask(
            &format!("textDocument/{method}"),
            json!({ "textDocument": { "uri": self.uri }, "position": position }),
        )
    }

    #[track_caller]
    fn assert_offers(&mut self, text: &str, name: &str, but_not: &str) {
        let items = self.ask_at("completion", text);
        let has = |name: &str| items.as_array().unwrap().iter().any(|item| item["label"] == name);
        assert!(has(name) && !has(but_not), "{text}\n{items}");
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

fn open_lamp(text: &str) -> (Pack, Editor) {
    let pack = Pack::new(&[SCENE, ("scripts/lamp.lua", &lamp(""))]);
    let editor = Editor::open(&pack.root().join("scripts/lamp.lua"), text);
    (pack, editor)
}

#[test]
fn mistakes_in_unsaved_text_are_underlined_until_they_are_fixed() {
    let text = format!("print('at the top') {}", lamp("print('🕯') self.sped = 2\nself.light.brigthness = 1"));
    let (_pack, mut editor) = open_lamp(&text.replace('\n', "\r\n"));
    let found = editor.diagnostics();
    let range = json!({ "start": { "line": 3, "character": 12 }, "end": { "line": 3, "character": 21 } });
    assert_eq!((&found[0]["range"], &found[0]["severity"], &found[1]["severity"]), (&range, &json!(2), &json!(1)));
    assert_says(&found.to_string(), &["speed", "brightness"]);
    editor.change(&lamp("if then"));
    assert_eq!(editor.diagnostics()[0]["range"]["start"]["line"], 3);
    editor.change(&lamp("self.speed = 2"));
    assert_eq!(editor.diagnostics(), json!([]));
    editor.ask("shutdown", Value::Null);
    editor.tell("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}

#[test]
fn names_complete_in_text_that_is_half_typed() {
    let (_pack, mut editor) = open_lamp(&lamp("self.light."));
    editor.assert_offers(&lamp("self.light.|"), "brightness", "speed");
    editor.assert_offers(&lamp("self.sp|\nself.speed = 1"), "speed", "brightness");
    editor.assert_offers(&lamp("self.|light."), "light", "brightness");
    editor.assert_offers(&lamp("self:|"), "kindle", "speed");
    editor.assert_offers(&lamp("if input.player(2).|"), "held", "find");
    editor.assert_offers(&lamp("print(math.|)"), "floor", "held");
    editor.assert_offers(&lamp("print(d|)"), "dt", "floor");
    editor.assert_offers(&lamp("require('expect').|"), "near", "floor");
}

#[test]
fn a_member_is_explained_and_leads_to_its_definition() {
    let (_pack, mut editor) = open_lamp(&lamp(""));
    let help = editor.ask_at("hover", &lamp("self.light.ra|nge = 1"));
    assert_says(help["contents"]["value"].as_str().unwrap(), &["range: number\n\n"]);
    let place = editor.ask_at("definition", &lamp("self:kin|dle(1)"));
    assert_eq!((&place["uri"], &place["range"]["start"]["line"]), (&json!(editor.uri), &json!(1)));
}

#[test]
fn a_mod_is_checked_with_its_game_wherever_it_is_kept() {
    let game = Pack::new(&[SCENE, ("scripts/lamp.lua", &lamp("")), ("mods/my mod/pack.toml", "name = 'inside'")]);
    let apart = Pack::new(&[("pack.toml", "name = 'apart'")]);
    game.tallow("setup", &["--mod", apart.root().to_str().unwrap()]).exits(0);
    for folder in [game.root().join("mods/my mod"), apart.root()] {
        let text = "local Lamp = extend('lamp') function Lamp:start() self.sped = 2 end return Lamp";
        let found = Editor::open(&folder.join("scripts/lamp.lua"), text).diagnostics();
        assert_says(found[0]["message"].as_str().unwrap(), &["did you mean \"speed\"?"]);
    }
}

#[test]
fn a_file_outside_any_pack_and_a_place_outside_the_text_get_no_answer() {
    let (pack, mut editor) = open_lamp(&lamp(""));
    let far = json!({ "textDocument": { "uri": editor.uri }, "position": { "line": 999, "character": 999 } });
    assert_eq!(editor.ask("textDocument/hover", far), Value::Null);
    let mut stray = Editor::open(&pack.beside("stray.lua"), "");
    assert_eq!(stray.ask_at("completion", "world.|"), json!([]));
}
