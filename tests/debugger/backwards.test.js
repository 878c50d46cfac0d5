const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const { test } = require("node:test");
const { Session, lua } = require("./session");

const WALKER = lua`
local Walker = { fields = { ticks = 0, sum = 0 } }

local function roll()
    return math.random(1000)
end

function Walker:update()
    self.ticks += 1
    local rolled = roll()
    self.sum += rolled
end

return Walker
`;

test("steps back go over calls and into earlier ticks, and the future comes again as it was", async (t) => {
  const game = new Session(t, { walker: WALKER });
  await game.start([{ line: 10, condition: "self.ticks == 61" }]);
  const then = await game.value("self.sum, rolled, game.tick");
  const lines = [];
  for (let count = 0; count < 4; count++) lines.push(await game.go("stepBack"));
  assert.deepEqual(lines, [9, 8, 11, 10].map((line) => `step walker.lua:${line}`));
  assert.equal(await game.value("self.ticks"), "60");
  assert.equal(await game.go("continue"), "breakpoint walker.lua:10");
  assert.equal(await game.value("self.sum, rolled, game.tick"), then);

  await game.breakAt([{ line: 10, condition: "self.ticks == 70" }]);
  await game.go("continue");
  const sum = await game.value("self.sum + rolled");
  game.write("scripts/main.lua", "return { late_update = function() print(world.find('walker').sum) end }");
  const plain = spawnSync(process.env.TALLOW, ["run", game.pack, "--headless", "--ticks", "70", "--saves", game.saves]);
  assert.equal(plain.stdout.toString().trim().split("\n").at(-1), sum, "it plays as it does with no debugger");
});

test("a reverse continue finds the last breakpoint that holds, and then the history's beginning", async (t) => {
  const game = new Session(t, { walker: WALKER });
  await game.start([{ line: 9, condition: "self.ticks == 130" }]);
  await game.breakAt([{ line: 9, condition: "self.ticks % 50 == 0" }]);
  for (const ticks of ["100", "50"]) {
    assert.equal(await game.go("reverseContinue"), "breakpoint walker.lua:9");
    assert.equal(await game.value("self.ticks"), ticks);
  }
  assert.match(await game.go("reverseContinue"), /^entry /);
  assert.equal(await game.value("game.tick, world.find('walker').ticks"), "0, 0");
  assert.equal(await game.go("continue"), "breakpoint walker.lua:9");
  assert.equal(await game.value("self.ticks"), "50");
});

test("the past runs its own code, and a change in it makes a new future", async (t) => {
  const game = new Session(t, { walker: WALKER });
  await game.start([{ line: 10, condition: "self.ticks % 5 == 0" }]);
  game.edit("self.sum += rolled", "self.sum -= 1");
  await game.go("continue");
  assert.equal(await game.go("reverseContinue"), "breakpoint walker.lua:10");
  const { content } = await game.send("source", { sourceReference: game.frames[0].source.sourceReference });
  assert.equal(content, WALKER);
  await game.value("self.sum, rolled = 100, 0", "repl");
  await game.go("continue");
  assert.equal(await game.value("self.ticks, self.sum"), "10, 96");
});

test("an error report opens as a live game: back from the error, an edit, and on", async (t) => {
  const fuse = lua`
local Fuse = { fields = { left = 100 } }
function Fuse:update()
    self.left -= 1
    local spark = if self.left > 0 then { size = 1 } else nil
    self.size = spark.size
end
return Fuse
`;
  const game = new Session(t, { fuse });
  const ran = spawnSync(process.env.TALLOW, ["run", game.pack, "--headless", "--ticks", "100", "--saves", game.saves]);
  const [, report] = ran.stderr.toString().match(/--replay '(.*)'/);
  assert.equal(await game.start([], { report }), "exception fuse.lua:5");
  assert.equal(await game.value("self.left, spark, game.tick"), "0, nil, 100");
  await game.breakAt([{ line: 4, condition: "self.left == 10 or self.left == -20" }]);
  assert.equal(await game.go("reverseContinue"), "breakpoint fuse.lua:4");
  assert.equal(await game.value("game.tick"), "90");
  game.edit("spark.size", "if spark then spark.size else 0");
  assert.equal(await game.go("continue"), "breakpoint fuse.lua:4");
  assert.equal(await game.value("self.left, self.size"), "-20, 0");
});

test("play goes on past the end of a report", async (t) => {
  const once = "local Once = {}\nfunction Once:update()\n    assert(game.tick ~= 3, 'third')\nend\nreturn Once\n";
  const game = new Session(t, { once });
  const ran = spawnSync(process.env.TALLOW, ["run", game.pack, "--headless", "--ticks", "5", "--saves", game.saves]);
  const [, report] = ran.stderr.toString().match(/--replay '(.*)'/);
  assert.equal(await game.start([{ line: 3, condition: "game.tick == 9" }], { report }), "exception once.lua:3");
  assert.equal(await game.go("stepBack"), "step once.lua:3");
  assert.equal(await game.go("continue"), "exception once.lua:3");
  assert.equal(await game.go("continue"), "breakpoint once.lua:3");
});
