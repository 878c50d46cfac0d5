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

    // Each WebSocket by its number, with the messages that the game has yet to read.
    $relays: {},
    page_socket_open__deps: ["$relays", "$UTF8ToString"],
    page_socket_open: (text, length) => {
        const address = UTF8ToString(text, length), number = (relays.newest = (relays.newest ?? 0) + 1);
        const scheme = globalThis.location?.protocol === "https:" ? "wss://" : "ws://";
        try {
            const socket = new WebSocket(address.includes("://") ? address : scheme + address), inbox = [];
            socket.binaryType = "arraybuffer";
            socket.onmessage = ({ data }) => inbox.length < 4096 && inbox.push(new Uint8Array(data));
            relays[number] = { socket, inbox };
            return number;
        } catch {
            return 0;
        }
    },
    page_socket_send__deps: ["$relays"],
    page_socket_send: (number, bytes, length) => {
        const { socket } = relays[number];
        if (socket.readyState === 1 && socket.bufferedAmount < 1 << 18) socket.send(HEAPU8.slice(bytes, bytes + length));
    },
    page_socket_receive__deps: ["$relays"],
    page_socket_receive: (number, buffer, length) => {
        const message = relays[number].inbox.shift()?.subarray(0, length);
        if (message) HEAPU8.set(message, buffer);
        return message?.length ?? -1;
    },
    page_socket_close__deps: ["$relays"],
    page_socket_close: (number) => {
        relays[number].socket.close();
        delete relays[number];
    },

    page_open_sound__deps: ["$getWasmTableEntry"],
    page_open_sound: (render) => {
        Module.page.openSound((rate, count) => {
            const first = getWasmTableEntry(render)(rate, count) >>> 2;
            return HEAPF32.subarray(first, first + 2 * count);
        });
    },
});
