// Loads the game, runs its frames, and tells the player when it cannot.

const element = (selector) => document.querySelector(selector);
const TOO_OLD = "This browser is too old for this game. Try a current Chrome, Edge, Firefox or Safari.";
let hasStopped = false;

function stop(message, mayRetry = true) {
    if (hasStopped) return;
    hasStopped = true;
    document.exitPointerLock?.();
    element("#message").textContent = message;
    element("main").hidden = false;
    element("progress").hidden = element("#note").hidden = true;
    element("#again").hidden = !mayRetry;
}

// Any of these may be why the game has failed, and the menu that turns them off is then out of reach.
let droppedMods = null;

function fail(message) {
    stop(message);
    element("#plain").hidden = !droppedMods?.exist();
    element("#plain").onclick = () => droppedMods.forget().then(() => location.reload());
}

// After a panic or a trap, the runtime must not be entered again.
const guarded = (call) => (...values) => {
    try {
        return call(...values);
    } catch (error) {
        fail(`The game has stopped: ${error.message ?? "an error in the engine"}\nYour saves are kept.`);
        throw error;
    }
};

let warning = null;

function warn(text) {
    warning = { text, until: performance.now() + 10000 };
}

// Why this browser cannot run the game, if it cannot.
function obstacle(context) {
    if (location.protocol === "file:") {
        return "A browser does not run a game straight from a folder. Put the folder on a web host, or run\n" +
            "python3 -m http.server\nin it, and open http://localhost:8000.";
    }
    if (typeof WebAssembly !== "object") return "This game needs WebAssembly, which this browser lacks or has turned off.";
    if (!WebAssembly.Exception) return TOO_OLD;
    if (!context) return "This game needs WebGL 2. Turn on hardware acceleration in the browser's settings, or try another browser.";
    if (!context.getExtension("EXT_color_buffer_float")) return "This device's graphics cannot draw the game: they lack floating-point colour.";
}

// Each file is its path and its size. Returns their bytes.
function download(files, version) {
    const bar = element("progress");
    bar.max = files.reduce((sum, [, size]) => sum + size, 0);
    return Promise.all(files.map(async ([path]) => {
        const response = await fetch(`${path.split("/").map(encodeURIComponent).join("/")}?${version}`);
        if (!response.ok) throw new Error(`${path}: the server answered ${response.status}`);
        const counter = new TransformStream({
            transform(chunk, next) {
                bar.value += chunk.length;
                next.enqueue(chunk);
            },
        });
        return new Uint8Array(await new Response(response.body.pipeThrough(counter)).arrayBuffer());
    }));
}

// `unpacker` is built from tools/unpack.
async function unpacked(bytes, unpacker) {
    const { memory, resize, address, unpack } = (await WebAssembly.instantiate(unpacker)).instance.exports;
    resize(bytes.length);
    new Uint8Array(memory.buffer).set(bytes, address());
    const length = unpack();
    if (!length) throw new Error("its program was damaged on the way");
    return new Uint8Array(memory.buffer, address(), length).slice();
}

function runScript(source) {
    return new Promise((onload, reject) => {
        const onerror = () => reject(new Error(`${source} did not load`));
        document.head.append(Object.assign(document.createElement("script"), { src: source, onload, onerror }));
    });
}

function runFrames(canvas, input, step) {
    // Frames come with the display, so one that is a little early is on time.
    const EARLY = 4;
    let last = performance.now(), next = 0, frames = 0;
    requestAnimationFrame(function frame(now) {
        if (hasStopped) return;
        requestAnimationFrame(frame);
        if (now < next - EARLY) return;
        const dpi = devicePixelRatio;
        const size = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.max(1, Math.round(side * dpi)));
        if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
        const requests = JSON.parse(step(JSON.stringify({ seconds: Math.max(0, now - last) / 1000, size, dpi, events: input.take() })));
        [last, next] = [now, Math.max(now, next + (requests.frameCap ? 1000 / requests.frameCap : 0))];
        // The first frame has only the title, which this page shows already.
        if (++frames === 2) {
            element("main").hidden = true;
            performance.mark("first frame");
        }
        const hint = input.apply(requests), note = element("#note");
        const text = warning?.until > now ? warning.text : hint;
        note.hidden = !text;
        if (text && note.textContent !== text) note.textContent = text;
        if (requests.quit) stop("Thanks for playing.");
    });
}

async function start() {
    const game = JSON.parse(element("#game").textContent), canvas = element("canvas");
    const context = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false, powerPreference: "high-performance" });
    if (obstacle(context)) return stop(obstacle(context), false);
    canvas.addEventListener("webglcontextlost", () => stop("The browser took the graphics away from this page. Your saves are kept."));

    const [unpacker, runtime, script, ...packs] = await download(game.files, game.version);
    await runScript(URL.createObjectURL(new Blob([await unpacked(script, unpacker)], { type: "text/javascript" })));
    const errors = [], sound = createSound(() => hasStopped);
    const program = await createTallow({
        wasmBinary: await unpacked(runtime, unpacker),
        print: console.log,
        printErr(line) {
            console.warn(line);
            errors.splice(0, errors.push(line) - 4);
        },
        page: {
            context,
            openSound: (render) => sound.open(guarded(render)),
            openWindow: (step) => runFrames(canvas, createInput(canvas, program.FS), guarded(step)),
        },
    });

    // The game finds dropped mods beside its zip, and is told of those that it shipped with.
    const { FS } = program, options = ["run", "--saves", "/kept"];
    // itch.io serves all its games from one origin, inside each author's own pages.
    const embedder = self === top ? "" : (location.ancestorOrigins?.[0] ?? (document.referrer && new URL(document.referrer).origin));
    const kept = await keepFolder(FS, "/kept", `tallow/${game.name}${embedder && `@${embedder}`}`, warn);
    droppedMods = { exist: () => FS.readdir("/kept/mods").length > 2, forget: () => kept.forget("/kept/mods/") };
    ["/game", "/shipped/mods", "/kept/mods", "/dropped"].forEach((folder) => FS.mkdirTree(folder));
    FS.symlink("/kept/mods", "/game/mods");
    game.files.slice(3).forEach(([path], index) => {
        const place = `${index ? "/shipped" : "/game"}/${path}`;
        FS.writeFile(place, packs[index], { canOwn: true });
        if (index) options.push("--mod", place);
    });
    // An invitation is a link. What follows its # is never sent to the web server.
    const invitation = new URLSearchParams(location.hash.slice(1));
    if (invitation.get("code")) {
        options.push(invitation.get("join") ? `--join=${invitation.get("join")}` : "--join", `--code=${invitation.get("code")}`);
    }
    // Lets the full bar be drawn before the one thread is taken.
    await new Promise((resolve) => setTimeout(resolve));
    if (guarded(program.callMain)(options)) fail(`The game could not start.\n${errors.join("\n")}`);
}

start().catch((error) => {
    console.error(error);
    stop(error.name === "CompileError" ? TOO_OLD : `The game could not be loaded: ${error.message}`);
});
