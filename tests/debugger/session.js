// A game in a temporary folder, under the real program and a real client.
const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { DebugClient } = require("@vscode/debugadapter-testsupport");

// Only there so that a broken test ends.
const PATIENCE = 120_000;

class Session {
  /** Each script of `scripts` is a behaviour of an entity of its own name, unless `files` has a scene. */
  constructor(test, scripts, files = {}) {
    this.folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "tallow-")));
    this.pack = path.join(this.folder, "game");
    this.saves = path.join(this.folder, "saves");
    const scene = Object.keys(scripts).map((name) => `[entities.${name}]\nbehaviours = ["${name}"]\n`);
    this.write("pack.toml", 'name = "game"\n');
    this.write("scenes/main.toml", scene.join(""));
    Object.entries(scripts).forEach(([name, text]) => this.write(`scripts/${name}.lua`, text));
    Object.entries(files).forEach(([file, text]) => this.write(file, text));
    this.script = Object.keys(scripts)[0];
    this.output = [];
    this.program = spawn(process.env.TALLOW, ["debug"], { stdio: ["pipe", "pipe", "inherit"] });
    this.exit = new Promise((resolve) => this.program.on("exit", resolve));
    this.client = new DebugClient("", "", "tallow");
    this.client.setMaxListeners(0);
    this.client.connect(this.program.stdout, this.program.stdin);
    this.client.on("output", (event) => this.output.push(event.body));
    test.after(async () => {
      this.program.stdin.end();
      assert.equal(await this.exit, 0, "it ends when its client goes");
      fs.rmSync(this.folder, { recursive: true });
    });
  }

  file(script = this.script) {
    return path.join(this.pack, "scripts", `${script}.lua`);
  }

  write(file, text) {
    fs.mkdirSync(path.dirname(path.join(this.pack, file)), { recursive: true });
    fs.writeFileSync(path.join(this.pack, file), text);
  }

  edit(before, after, script = this.script) {
    const text = fs.readFileSync(this.file(script), "utf8");
    assert.ok(text.includes(before));
    fs.writeFileSync(this.file(script), text.replace(before, after));
  }

  /** The next event of a name. The client's own wait leaves a timer that would keep the test alive. */
  event(name) {
    return new Promise((resolve, reject) => {
      const fail = () => reject(new Error(`no ${name}; ${JSON.stringify(this.output.slice(-10))}`));
      const timer = setTimeout(fail, PATIENCE).unref();
      this.exit.then(fail);
      this.client.once(name, (event) => (clearTimeout(timer), resolve(event.body)));
      this.client.once("terminated", fail);
    });
  }

  async send(command, args = {}) {
    return (await this.client.send(command, { threadId: 1, ...args })).body;
  }

  /** A breakpoint is a line, or the protocol's own object. */
  async breakAt(lines, file = this.file()) {
    const breakpoints = lines.map((it) => (typeof it === "number" ? { line: it } : it));
    return (await this.send("setBreakpoints", { source: { path: file }, breakpoints })).breakpoints;
  }

  async launch(lines, args = {}) {
    const ready = this.event("initialized");
    this.capabilities = (await this.client.initializeRequest()).body;
    await ready;
    await this.client.launchRequest({ pack: this.pack, saves: this.saves, headless: true, ...args });
    this.breakpoints = await this.breakAt(lines);
  }

  /** Launches, and returns the first stop. */
  async start(lines, args) {
    await this.launch(lines, args);
    return this.go("configurationDone");
  }

  /** Sends a request, and returns the stop that follows as "reason file:line". */
  async go(command) {
    [this.stop] = await Promise.all([this.event("stopped"), this.send(command)]);
    this.frames = (await this.send("stackTrace")).stackFrames;
    return `${this.stop.reason} ${this.frames[0].source?.name}:${this.frames[0].line}`;
  }

  async value(expression, context = "watch", frame = 0) {
    return (await this.send("evaluate", { expression, context, frameId: this.frames?.[frame].id })).result;
  }

  async scope(name, frame = 0) {
    const { scopes } = await this.send("scopes", { frameId: this.frames[frame].id });
    return scopes.find((scope) => scope.name === name).variablesReference;
  }

  /** The members of a scope or a value, by name. */
  async open(variablesReference) {
    const { variables } = await this.send("variables", { variablesReference });
    return Object.fromEntries(variables.map((variable) => [variable.name, variable]));
  }

  async locals(frame) {
    const locals = await this.open(await this.scope("Locals", frame));
    return Object.fromEntries(Object.values(locals).map(({ name, value }) => [name, value]));
  }

  printed(category = "stdout") {
    return this.output.filter((it) => it.category === category).map((it) => it.output.trimEnd());
  }
}

/** A script whose line 1 is the first in the template, with no first line of its own to count. */
const lua = (text) => text[0].replace(/^\n/, "");

module.exports = { Session, lua };
