//! Real libraries from Debian's packages, unchanged, with their objects held across saves and reloads.

use std::path::Path;
use std::process::Command;

use tallow::game::Options;

use crate::common::Play;
use crate::lua::disturb::with_main;

const FOLDER: &str = "/usr/share/lua/5.1";
const LIBRARIES: [&str; 8] =
    ["pl", "luassert", "say", "inspect.lua", "mediator.lua", "fifo.lua", "binaryheap.lua", "dkjson.lua"];

const GAME: &str = r#"
local class, List, Set, OrderedMap = require "pl.class", require "pl.List", require "pl.Set", require "pl.OrderedMap"
local pretty, seq, utils = require "pl.pretty", require "pl.seq", require "pl.utils"
local inspect, Mediator, heap, fifo = require "inspect", require "mediator", require "binaryheap", require "fifo"
local json, say, luassert, spy = require "dkjson", require "say", require "luassert", require "luassert.spy"
local Animal = class()
function Animal:_init(name) self.name = name end
function Animal:speak() return self.name .. " purrs" end
local Cat = class(Animal)
function Main:start()
    self.cat, self.list, self.set, self.ordered = Cat("Tom"), List {}, Set { "a" }, OrderedMap()
    self.bus, self.heap, self.queue, self.heard = Mediator(), heap.minUnique(), fifo(), 0
    self.bus:subscribe({ "hit" }, function(by) self.heard += by end)
    self.spy, self.range, self.double = spy.new(function() end), seq.range(1, 9), utils.string_lambda("|x| x * 2")
    say:set("hello", "hello %s")
end
function Main:update()
    local tick = game.tick
    self.list:append(tick) self.ordered:set(`k{9 - tick}`, tick) self.bus:publish({ "hit" }, tick)
    self.heap:insert(-tick, { tick }) self.queue:push(tick) self.spy(tick)
    luassert.spy(self.spy).was.called(tick)
    print(self.cat:speak(), self.cat:is_a(Animal), self.list, self.set + Set { "b" }, self.ordered, self.heard)
    print(self.heap:peek()[1], self.queue:length(), self.range(), self.double(tick), say("hello", { "you" }))
    print(json.encode((json.decode("[1,{\"a\":2}]"))), inspect({ tick }), (pretty.write(pretty.read("{1,{a=2}}"), "")))
    print((string.match(select(2, pcall(luassert.is_true, false)), "Expected objects")))
end"#;

#[test]
fn popular_libraries_load_unchanged_and_their_objects_survive() {
    let paths = LIBRARIES.map(|name| Path::new(FOLDER).join(name));
    assert!(paths.iter().all(|path| path.exists()), "this test needs the Lua packages that tools/test installs");
    let pack = with_main(GAME);
    assert!(Command::new("cp").arg("-RL").args(paths).arg(pack.root().join("scripts")).status().unwrap().success());
    let mut live = pack.play();
    live.ticks(2).game.save("slot").unwrap();
    live.printed();
    pack.edit("scripts/main.lua", "purrs", "hisses");
    live.reload();
    for mut play in [live, Play::open(Options { load: Some("slot".to_owned()), ..pack.options() })] {
        let expected = [
            "Tom hisses\ttrue\t{1,2,3}\t[a,b]\t{k8=1,k7=2,k6=3}\t6",
            "3\t3\t3\t6\thello you",
            "[1,{\"a\":2}]\t{ 3 }\t{1,{a=2}}",
            "Expected objects",
        ];
        // Some of Penlight's files need libraries written in C.
        let errors =
            Vec::from_iter(play.ticks(1).diagnostics().into_iter().filter(|it| !it.contains("nothing uses this file")));
        assert_eq!((errors, play.printed()), (Vec::new(), expected.map(String::from).to_vec()));
    }
}
