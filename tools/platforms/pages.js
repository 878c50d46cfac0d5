// Plays the exported pages with real keys, clicks and touches. Usage: node pages.js FOLDER

const assert = require("assert");
const fs = require("fs");
const { execFileSync } = require("child_process");
const { withBrowser } = require("./browser");

const work = process.argv[2];
const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));
execFileSync("python3", ["-m", "zipfile", "-c", `${work}/probe.zip`, `${__dirname}/probe`]);

// Notes how loud the page gets, and gives it a gamepad, which no browser can be told to press.
function instruments() {
    window.loudest = 0;
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function (when) {
        window.loudest = Math.max(window.loudest, ...this.buffer.getChannelData(0));
        start.call(this, when);
    };
    window.pad = { index: 1, buttons: Array.from({ length: 16 }, () => ({ value: 0 })), axes: [0, 0, 0, 0] };
    navigator.getGamepads = () => [null, window.pad];
}

async function play(browser, address, game) {
    // Half the pixels each way, since the processor draws them.
    const context = await browser.newContext({ viewport: { width: 1280, height: 720 }, deviceScaleFactor: 0.5, hasTouch: true });
    const page = await context.newPage(), devices = await context.newCDPSession(page);
    page.setDefaultTimeout(180000);
    const said = [];
    page.on("console", (message) => said.push(message.text()));
    page.on("pageerror", (error) => said.push(`error: ${error.stack}`));
    await page.addInitScript(instruments);

    const picture = (name) => page.screenshot({ path: `${work}/pictures/${game}-web-${name}.png` });
    const frames = (count) => page.evaluate(async (left) => {
        while (left--) await new Promise(requestAnimationFrame);
    }, count);
    async function keys(...names) {
        for (const name of names) {
            await page.keyboard.press(name);
            await frames(4);
        }
    }
    // Presses any keys that are given before each try. Returns the probe's answer.
    async function expect(part, ...first) {
        for (let tries = 0; tries < 10; tries++) {
            const before = said.length;
            await keys(...first, "F1");
            const answer = said.slice(before).find((line) => line.startsWith("state") && line.includes(part));
            if (answer) return answer;
        }
        assert.fail(`${game}: expected ${part} in:\n${said.slice(-12).join("\n")}`);
    }
    async function open() {
        await page.goto(`${address}/${game}-web/`);
        await page.waitForSelector("main[hidden], #message:not(:empty):not(:has(noscript))", { state: "attached" });
        assert(await page.isHidden("main"), `${await page.textContent("#message")}\n${said.join("\n")}`);
        return page.evaluate(() => performance.getEntriesByName("first frame")[0].startTime);
    }

    console.log(`${game}: the first frame came after ${Math.round(await open())} ms`);
    await frames(30);
    await picture("title");
    const data = { items: [], files: [`${work}/probe.zip`], dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"]) await devices.send("Input.dispatchDragEvent", { type, x: 300, y: 300, data });
    await expect("size=1280x720");
    await page.mouse.click(20, 20);
    await expect("ready=true", "Space");
    await sleep(4);
    await page.keyboard.down("d");
    await frames(game === "showcase" ? 10 : 30);
    await page.keyboard.up("d");
    await expect("walked=true");
    if (game === "showcase") {
        await page.mouse.click(20, 20);
        await page.waitForFunction(() => document.pointerLockElement);
        await page.mouse.move(60, 20, { steps: 4 });
        await expect("looked=true");
    }
    await picture("play");
    assert(await page.evaluate(() => window.loudest) > 0.01, "there is no sound");

    await keys("Escape");
    await expect("page=main");
    await keys("F3");
    await page.keyboard.type("Ab");
    await devices.send("Input.imeSetComposition", { text: "にほ", selectionStart: 2, selectionEnd: 2 });
    await page.keyboard.insertText("日本");
    await expect("Ab日本");
    await keys("F3", "Alt+Enter");
    await page.waitForFunction(() => document.fullscreenElement);
    await keys("Alt+Enter");
    await page.waitForFunction(() => !document.fullscreenElement);

    await devices.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: 20, y: 20, id: 1 }, { x: 90, y: 20, id: 2 }] });
    await expect("touches=2");
    await devices.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await frames(4);
    // The menu's second button, then its first slot.
    const inFocus = (answer) => answer.match(/focus=([\d.]+),([\d.]+)/).slice(1).map((edge) => Number(edge) + 25);
    await page.touchscreen.tap(...inFocus(await expect("page=main", "ArrowDown")));
    const slot = inFocus(await expect("page=save"));
    await picture("menu");
    await page.mouse.click(...slot);
    await expect("newest=slot 1");

    console.log(`${game}: after a reload, ${Math.round(await open())} ms`);
    await expect("walked=false");
    await keys("F2");
    await expect("walked=true");
    await picture("loaded");
    // In the platformer, a gamepad joins as a second player, and splits the window.
    await page.evaluate(() => (window.pad.buttons[3].value = 1));
    await expect(game === "showcase" ? "pad=true" : "size=640x720");
    assert.deepEqual(said.filter((line) => /error|warning|GL_INVALID|WebGL:/i.test(line)), []);

    // A failure inside the runtime is shown, with a way round the dropped mod.
    await page.evaluate(() => (WebGL2RenderingContext.prototype.viewport = () => null.fails));
    await page.getByText("The game has stopped").waitFor();
    await Promise.all([page.waitForEvent("load"), page.getByText("without the added mods").click()]);
    const kept = await page.evaluate((game) => new Promise((resolve) => {
        indexedDB.open(`tallow/${game}`).onsuccess = ({ target }) => {
            target.result.transaction("files").objectStore("files").getAllKeys().onsuccess = (event) => resolve(event.target.result);
        };
    }), game);
    const checkpoint = game === "showcase" ? ["/kept/checkpoint.save"] : [];
    assert.deepEqual(kept, [...checkpoint, "/kept/settings.toml", "/kept/slot 1.save"]);
    console.log(`${game} on the web: played, took a dropped mod, saved, reloaded the page and went on`);
    await context.close();
}

// The rest of the renderer draws as on Linux, also in a browser that cannot clamp depth.
async function compare(browser, address, driver) {
    for (const clamps of [true, false]) {
        const page = await browser.newPage({ viewport: { width: 640, height: 360 } }), said = [];
        page.on("console", (message) => said.push(message.text()));
        if (!clamps) {
            await page.addInitScript(() => {
                const all = WebGL2RenderingContext.prototype.getSupportedExtensions;
                WebGL2RenderingContext.prototype.getSupportedExtensions = function () {
                    return all.call(this).filter((name) => name !== "EXT_depth_clamp");
                };
            });
        }
        await page.goto(`${address}/renderer-web/`);
        await page.waitForSelector("main[hidden]", { state: "attached", timeout: 180000 });
        await page.evaluate(async () => {
            for (let left = 3; left--; ) await new Promise(requestAnimationFrame);
        });
        const path = `${work}/pictures/renderer-${driver}${clamps ? "" : "-unclamped"}.png`;
        await page.screenshot({ path, timeout: 180000 });
        await page.close();
        const difference = [path, `${work}/pictures/renderer-linux.png`, "-compose", "difference", "-composite"];
        const mean = Number(execFileSync("convert", [...difference, "-alpha", "off", "-format", "%[fx:mean*255]", "info:"]));
        console.log(`${path} is ${mean.toFixed(2)} in 255 from Linux's`);
        assert(mean < 2 && !said.some((line) => /error|INVALID/.test(line)), said.join("\n"));
    }
}

(async () => {
    // Only Mesa draws stencil shadows.
    for (const driver of ["swiftshader", "gl-egl"]) {
        const flags = [`--use-angle=${driver}`, "--ignore-gpu-blocklist"];
        await withBrowser(work, (browser, address) => compare(browser, address, driver), flags);
    }
    for (const game of ["platformer", "showcase"]) {
        await withBrowser(work, (browser, address) => play(browser, address, game));
    }
    await withBrowser(work, async (browser, address) => {
        const page = await browser.newPage();
        for (const [place, message] of [[`${address}/platformer-web/`, "needs WebGL 2"], [`file://${work}/platformer-web/index.html`, "web host"]]) {
            await page.goto(place);
            await page.getByText(message).waitFor();
        }
        fs.writeFileSync(`${work}/pictures/refusal-web.png`, await page.screenshot());
        console.log("a browser that cannot run the game is told why");
    }, ["--disable-3d-apis"]);
})();
