const assert = require("node:assert/strict");
const { test } = require("node:test");
const { Session, lua } = require("./session");

const COUNTER = lua`
local Counter = { fields = { total = 0, step = 2 } }
local SCALE = 10

local function scaled(n)
    local result = n * SCALE
    return result
end

function Counter:start()
    for round = 1, 1000 do
        local gain = scaled(round)
        print("round", round)
        wait(0.1)
        self.total += gain
    end
end

return Counter
`;

const BUSY = lua`
local Busy = { fields = { ticks = 0 } }

function Busy:update()
    self.ticks += 1
end

return Busy
`;

test("a breakpoint in a task, a local, a step over a wait, a step back, an edit, and on", async (t) => {
  const game = new Session(t, { counter: COUNTER, busy: BUSY });
  assert.equal(await game.start([13]), "breakpoint counter.lua:13");
  assert.equal(game.frames[0].source.path, game.file());
  assert.deepEqual(await game.locals(), { self: await game.value("self"), round: "1", gain: "10" });
  assert.deepEqual(game.printed(), ["round\t1"]);

  assert.equal(await game.go("next"), "step counter.lua:14");
  assert.equal(await game.value("game.tick"), "6");
  assert.equal(await game.go("stepBack"), "step counter.lua:13");
  assert.equal(await game.value("game.tick"), "0");

  game.edit("self.total += gain", "self.total += gain * 100");
  assert.equal(await game.go("continue"), "breakpoint counter.lua:13");
  assert.equal(await game.value("self.total, round"), "1000, 2");
  assert.deepEqual(game.printed(), ["round\t1", "round\t2"]);
  assert.deepEqual(game.printed("stderr"), []);
});

test("steps go into, over and out of calls, and the stack has each call's locals", async (t) => {
  const game = new Session(t, { counter: COUNTER, busy: BUSY });
  await game.start([11]);
  await game.breakAt([]);
  assert.equal(await game.go("stepIn"), "step counter.lua:5");
  assert.deepEqual(game.frames.map((it) => `${it.name}:${it.line}`), ["scaled:5", "Counter:start:11"]);
  assert.deepEqual([await game.locals(0), (await game.locals(1)).round], [{ n: "1" }, "1"]);
  assert.equal(await game.go("next"), "step counter.lua:6");
  assert.equal(await game.go("stepOut"), "step counter.lua:12");
  const lines = [];
  for (let count = 0; count < 5; count++) lines.push(await game.go("next"));
  assert.deepEqual(lines, [13, 14, 10, 11, 12].map((line) => `step counter.lua:${line}`));
});

test("a step follows a task into the one that it waits for, and back", async (t) => {
  const door = lua`
local Door = {}
function Door:slide(by)
    wait(0.05)
    return by * 2
end
function Door:start()
    local moved = wait(self:slide(3))
    print(moved)
end
return Door
`;
  const game = new Session(t, { door, busy: BUSY });
  await game.start([7]);
  assert.equal(await game.go("stepIn"), "step door.lua:3");
  assert.equal(await game.go("next"), "step door.lua:4");
  assert.deepEqual(game.frames.map((it) => it.name), ["Door:slide", "Door:start (waiting)"]);
  assert.equal(await game.go("next"), "step door.lua:8");
  assert.equal(await game.value("moved"), "6");
});

test("a step over a task's last wait goes to the first line of those that wait for it", async (t) => {
  const talk = lua`
local Talk = {}
function Talk:ask()
    return wait(0.05)
end
function Talk:say()
    return wait(self:ask())
end
function Talk:start()
    wait(self:say())
    print("said")
end
return Talk
`;
  const game = new Session(t, { talk, busy: BUSY });
  await game.start([3]);
  assert.equal(await game.go("next"), "step talk.lua:10");
});

test("conditions choose a stop, a logpoint only prints, and a line with no code moves on", async (t) => {
  const game = new Session(t, { counter: COUNTER });
  const wanted = [{ line: 14, condition: "round == 3" }, { line: 12, logMessage: "gain is {gain}" }, { line: 3, condition: "false" }, 99];
  assert.equal(await game.start(wanted), "breakpoint counter.lua:14");
  assert.deepEqual(game.breakpoints.map((it) => it.verified && it.line), [14, 12, 5, false]);
  assert.equal(await game.value("self.total"), "30");
  assert.deepEqual(game.printed("console"), ["gain is 10", "gain is 20", "gain is 30"]);
  await game.breakAt([{ line: 14, condition: "round.x.y" }]);
  assert.equal(await game.go("continue"), "breakpoint counter.lua:14");
  assert.match(game.printed("stderr")[0], /the condition `round.x.y` fails/);
});

test("a breakpoint follows its line through an edit, in a file with a BOM and CRLF", async (t) => {
  const game = new Session(t, { busy: `\ufeff${BUSY.replaceAll("\n", "\r\n")}` });
  assert.equal(await game.start([4]), "breakpoint busy.lua:4");
  game.edit("    self.ticks += 1", "    local unused = 0\r\n    -- More.\r\n    self.ticks += 10");
  const moved = game.event("breakpoint");
  assert.equal(await game.go("continue"), "breakpoint busy.lua:6");
  assert.equal((await moved).breakpoint.line, 6);
  await game.go("continue");
  assert.equal(await game.value("self.ticks"), "11");
});

test("values open as trees, can be set, and complete", async (t) => {
  const scene = '[entities.lamp]\nlight = { brightness = 3 }\nbehaviours = ["counter"]\n';
  const game = new Session(t, { counter: COUNTER }, { "scenes/main.toml": scene });
  await game.start([14]);
  const locals = await game.scope("Locals");
  const self = await game.open((await game.open(locals)).self.variablesReference);
  const light = await game.open(self.light.variablesReference);
  assert.deepEqual([self.step.value, light.brightness.value, light.brightness.evaluateName], ["2", "3", "self.light.brightness"]);
  const set = (variablesReference, name, value) => game.send("setVariable", { variablesReference, name, value });
  assert.equal((await set(locals, "gain", "500")).value, "500");
  assert.equal((await set(self.light.variablesReference, "brightness", "7")).value, "7");
  await assert.rejects(set(self.light.variablesReference, "brightness", "'bright'"), /brightness/);
  await assert.rejects(game.value("nothing.here"), /attempt to index nil/);
  await assert.rejects(game.value("while true do end", "repl"), /is this an endless loop/);
  const { targets } = await game.send("completions", { text: "self.light.bri", column: 15, frameId: game.frames[0].id });
  assert.deepEqual(targets, [{ label: "brightness" }]);
  await game.go("continue");
  assert.equal(await game.value("self.total, self.light.brightness"), "500, 7");
  assert.equal(await game.go("stepBack"), "step counter.lua:13");
  await game.go("continue");
  assert.equal(await game.value("self.total, self.light.brightness"), "500, 7", "the history has the change");
});

test("an error stops the game once, with its locals, and a caught one does not", async (t) => {
  const broken = lua`
local Broken = { fields = { ticks = 0 } }
function Broken:update()
    pcall(error, "caught")
    self.ticks += 1
    local target = if self.ticks < 3 then self else nil
    print(target.name)
end
return Broken
`;
  const game = new Session(t, { broken });
  assert.equal(await game.start([{ line: 5, condition: "self.ticks == 9" }]), "exception broken.lua:6");
  assert.match((await game.send("exceptionInfo")).description, /^attempt to index nil with 'name'/);
  assert.equal((await game.locals()).target, "nil");
  assert.equal(await game.go("continue"), "breakpoint broken.lua:5");
});

test("an error in a task stops at its line", async (t) => {
  const late = "local Late = {}\nfunction Late:start()\n    local n = 4\n    wait(0.05)\n    error('late ' .. n)\nend\nreturn Late\n";
  const game = new Session(t, { late });
  assert.equal(await game.start([]), "exception late.lua:5");
  assert.deepEqual([game.stop.text, (await game.locals()).n], ["late 4", "4"]);
});

test("a game pauses, even in an endless loop or with no script", async (t) => {
  const stuck = "local Stuck = {}\nfunction Stuck:update()\n    print('in')\n    while true do\n        self.n = 1\n    end\nend\nreturn Stuck\n";
  const game = new Session(t, { stuck });
  await game.start([5]);
  await game.breakAt([]);
  await game.send("continue");
  assert.match(await game.go("pause"), /^pause stuck.lua:[45]$/);

  const empty = new Session(t, {}, { "scenes/main.toml": "[entities.rock]\nposition = [1, 2, 3]\n" });
  await empty.launch([]);
  await empty.send("configurationDone");
  assert.equal(await empty.go("pause"), "pause undefined:0");
  assert.equal(await empty.value("world.find('rock').position.y"), "2");
});

test("a mod's script has breakpoints", async (t) => {
  const main = "local Main = {}\nfunction Main:start()\n    print('from the mod')\nend\nreturn Main\n";
  const game = new Session(t, { busy: BUSY }, { "mods/Extra/pack.toml": 'name = "extra"\n', "mods/Extra/scripts/main.lua": main });
  await game.launch([]);
  await game.breakAt([3], `${game.pack}/mods/Extra/scripts/main.lua`);
  assert.equal(await game.go("configurationDone"), "breakpoint main.lua:3");
});

test("a game that quits, is only run, or cannot be launched says so", async (t) => {
  const quits = "local Q = {}\nfunction Q:update()\n    print('bye')\n    game.quit()\nend\nreturn Q\n";
  const game = new Session(t, { quits });
  await assert.rejects(game.launch([], { pack: `${game.pack}/nowhere` }), /"pack".*nowhere/);
  await assert.rejects(game.send("launch", { pack: game.pack, headless: "yes" }), /"headless".*expected a boolean/);
  await game.launch([3], { noDebug: true });
  const [exited] = await Promise.all([game.event("exited"), game.event("terminated"), game.send("configurationDone")]);
  assert.deepEqual([exited.exitCode, game.printed()], [0, ["bye"]]);
  await game.send("disconnect");
});
