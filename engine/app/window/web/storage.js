// Keeps a folder of the game's file system in the browser's database.
//
// The engine writes a file beside its place and renames it, so each rename into the folder is stored. Emscripten's own
// IDBFS mirrors the whole folder, and so would delete what another tab has saved.

async function keepFolder(FS, folder, name, warn) {
    const done = (request) => new Promise((resolve, reject) => {
        request.onsuccess = () => resolve(request.result);
        request.onerror = () => reject(request.error);
    });
    FS.mkdirTree(folder);
    let database = null;
    try {
        const opening = indexedDB.open(name, 1);
        opening.onupgradeneeded = () => opening.result.createObjectStore("files", { keyPath: "path" });
        database = await done(opening);
        for (const { path, bytes, time } of await done(database.transaction("files").objectStore("files").getAll())) {
            FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
            FS.writeFile(path, bytes);
            FS.utime(path, time, time);
        }
    } catch (error) {
        console.error(error);
        warn("This browser keeps nothing for this page, so saves last only until it is closed.");
    }

    let writing = 0;
    const rename = FS.rename;
    FS.rename = (from, to) => {
        rename(from, to);
        const { path } = FS.lookupPath(to);
        if (!path.startsWith(`${folder}/`) || path.startsWith(`${folder}/reports/`)) return;
        const fail = (error) => warn(`The browser did not keep ${path.split("/").pop()}, so it lasts only until this page is closed. ${error?.message ?? ""}`);
        if (!database) return fail();
        try {
            const change = database.transaction("files", "readwrite", { durability: "strict" });
            change.objectStore("files").put({ path, bytes: FS.readFile(path), time: Date.now() });
            writing++;
            if (path.endsWith(".save")) navigator.storage?.persist?.().catch(() => {});
            change.oncomplete = () => writing--;
            change.onabort = () => (writing--, fail(change.error));
            change.commit();
        } catch (error) {
            fail(error);
        }
    };
    addEventListener("beforeunload", (event) => writing && event.preventDefault());

    return {
        // Removes the files whose paths start so.
        forget: (start) => new Promise((resolve) => {
            if (!database) return resolve();
            const change = database.transaction("files", "readwrite");
            change.objectStore("files").delete(IDBKeyRange.bound(start, `${start}\uffff`));
            change.oncomplete = change.onabort = resolve;
        }),
    };
}
