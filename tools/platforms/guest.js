// Joins the arena's game from its exported page, and presses keys until it is stopped. Usage: node guest.js FOLDER RELAY

const { withBrowser } = require("./browser");

const [work, relay] = process.argv.slice(2);
let isStopped = false;
process.on("SIGTERM", () => (isStopped = true));

withBrowser(`${work}/arena-web`, async (browser, address) => {
    const page = await browser.newPage({ viewport: { width: 160, height: 160 } });
    page.on("console", (message) => (message.type() === "log" ? console.log : console.error)(message.text()));
    page.on("pageerror", (error) => console.error(`error: ${error.stack}`));
    await page.goto(`${address}/#join=${relay}&code=arena`);
    for (let turn = 0; !isStopped; turn++) {
        await page.keyboard.press(["a", "w", "space", "d", "s"][turn % 5], { delay: 300 }).catch(() => {});
    }
});
