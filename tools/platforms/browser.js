// Headless Chromium, and a plain server on loopback that sends no special headers.

const fs = require("fs");
const http = require("http");
const path = require("path");
const { execFileSync } = require("child_process");
const { chromium } = require("playwright-core");

// Calls `work` with a browser and the address at which `folder` is served.
exports.withBrowser = async (folder, work, flags = []) => {
    const server = http.createServer((request, response) => {
        const file = path.join(folder, path.normalize(decodeURIComponent(request.url.split("?")[0])).replace(/\/$/, "/index.html"));
        fs.readFile(file, (error, bytes) => response.writeHead(error ? 404 : 200, file.endsWith(".wasm") ? { "Content-Type": "application/wasm" } : {}).end(bytes));
    });
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    const browser = await chromium.launch({
        executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
        args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic", ...flags],
    });
    try {
        await work(browser, `http://127.0.0.1:${server.address().port}`);
    } finally {
        await browser.close();
        server.close();
    }
};
