// Runs the web's runtime as a command. Each argument that names a file or folder is copied into the page, and the
// folder after --saves is copied back.

const fs = require("fs");
const path = require("path");
const { withBrowser } = require("./browser");

const options = process.argv.slice(2);
const filesIn = (place) => (fs.statSync(place).isFile() ? [place] : fs.readdirSync(place).flatMap((name) => filesIn(path.join(place, name))));
const files = options.filter((it) => it.includes("/") && fs.existsSync(it)).flatMap(filesIn).map((file) => [file, fs.readFileSync(file, "base64")]);
const saves = options.includes("--saves") ? options[options.indexOf("--saves") + 1] : null;

withBrowser(path.join(process.env.TALLOW_RUNTIMES, "web"), async (browser, address) => {
    const page = await browser.newPage();
    await page.route(`${address}/`, (route) => route.fulfill({ contentType: "text/html", body: '<script src="tallow.js"></script>' }));
    await page.goto(address);
    const ran = await page.evaluate(async ({ options, files, saves }) => {
        const out = [], errors = [];
        const { FS, callMain } = await createTallow({ print: (line) => out.push(line), printErr: (line) => errors.push(line) });
        for (const [file, text] of files) {
            FS.mkdirTree(`/${file.slice(0, file.lastIndexOf("/"))}`);
            FS.writeFile(file, Uint8Array.from(atob(text), (it) => it.charCodeAt(0)));
        }
        if (saves) FS.mkdirTree(`/${saves}`);
        let status = 1;
        try {
            status = callMain(options);
        } catch (error) {
            errors.push(error.stack ?? String(error));
        }
        const saved = saves ? FS.readdir(saves).filter((name) => name.endsWith(".save")) : [];
        return { out, errors, status, saved: saved.map((name) => [name, [...FS.readFile(`${saves}/${name}`)]]) };
    }, { options, files, saves });
    ran.out.forEach((line) => console.log(line));
    ran.errors.forEach((line) => console.error(line));
    ran.saved.forEach(([name, bytes]) => fs.writeFileSync(path.join(saves, name), Buffer.from(bytes)));
    process.exitCode = ran.status;
});
