// The functions that Rust calls on the web. Emscripten links them in, and they pass each call on to page.js.

addToLibrary({
    page_open_window__deps: ["$GL", "$stringToNewUTF8", "$UTF8ToString", "$getWasmTableEntry", "free"],
    page_open_window: (frame) => {
        const context = Module.page.context;
        GL.makeContextCurrent(GL.registerContext(context, { majorVersion: 2, enableExtensionsByDefault: true }));
        context.getExtension("WEBGL_debug_renderer_info");
        Module.page.openWindow((happened) => {
            const json = stringToNewUTF8(happened);
            const answer = getWasmTableEntry(frame)(json);
            _free(json);
            return UTF8ToString(answer);
        });
    },

    page_open_sound__deps: ["$getWasmTableEntry"],
    page_open_sound: (render) => {
        Module.page.openSound((rate, count) => {
            const first = getWasmTableEntry(render)(rate, count) >>> 2;
            return HEAPF32.subarray(first, first + 2 * count);
        });
    },
});
