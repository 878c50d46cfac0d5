// Gathers what the player does as the `PageEvent`s of mod.rs, and does what the game asks of the page.

function createInput(canvas, FS) {
    const field = document.querySelector("textarea"), enlarge = document.querySelector("#enlarge");
    const events = [];
    let requests = {}, usesTouch = false;
    const send = (event) => events.push(event);
    const on = (target, type, listener) => target.addEventListener(type, listener, { passive: false });
    const isLocked = () => document.pointerLockElement === canvas;
    // JSON would carry half of a pair of surrogates, and Rust takes none.
    const whole = (text) => text.replace(/\p{Surrogate}/gu, "");

    // The browser grants these only just after a click or a key, so they are asked for again at each.
    function askForGrants() {
        if (navigator.userActivation?.isActive === false) return;
        if (requests.captureMouse && !isLocked() && !usesTouch) canvas.requestPointerLock?.()?.catch(() => {});
        if (requests.fullscreen && !document.fullscreenElement) document.documentElement.requestFullscreen?.().catch(() => {});
        if (requests.caret) field.focus();
    }

    // Keys.
    let lastEscape = -Infinity, isCtrlHeld = false;
    // macOS does not say when these come up.
    const underMeta = new Set();
    const tap = (code) => {
        send({ KeyDown: [code, "", { shift: false, ctrl: false, alt: false, logo: false }, false] });
        send({ KeyUp: code });
    };
    const readLabels = () => navigator.keyboard?.getLayoutMap?.().then(
        (map) => send({ Labels: [...map].filter(([, label]) => [...label].length === 1) }),
        () => {},
    );
    on(window, "keydown", (event) => {
        isCtrlHeld = event.ctrlKey;
        if (event.isComposing || event.keyCode === 229) return;
        const text = [...event.key].length === 1 ? whole(event.key) : "";
        const held = { shift: event.shiftKey, ctrl: event.ctrlKey, alt: event.altKey, logo: event.metaKey };
        const isPlain = !Object.values(held).includes(true) && !event.getModifierState("AltGraph");
        if (text && isPlain && document.activeElement !== field) send({ Labels: [[event.code, text]] });
        // A phone's keyboard has no places, and gives only the names of keys such as Enter.
        send({ KeyDown: [event.code || event.key, text, held, event.repeat] });
        if (event.metaKey) underMeta.add(event.code);
        if (event.code === "Escape") lastEscape = performance.now();
        else askForGrants();
        // The browser keeps its shortcuts, unless the game has the mouse.
        const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey) || /^F(5|11|12)$|^Insert$/.test(event.code);
        if (event.key !== "Dead" && (!isShortcut || (isLocked() && !requests.caret))) event.preventDefault();
    });
    on(window, "keyup", (event) => {
        isCtrlHeld = event.ctrlKey;
        send({ KeyUp: event.code || event.key });
        if (event.key !== "Meta") return;
        underMeta.forEach((code) => send({ KeyUp: code }));
        underMeta.clear();
    });
    // To crouch and walk is Ctrl+W, which no page can refuse.
    on(window, "beforeunload", (event) => isCtrlHeld && isLocked() && event.preventDefault());
    on(window, "blur", () => send("Blur"));
    on(window, "focus", readLabels);
    readLabels();

    // Text from an input method or a phone's keyboard.
    on(field, "compositionupdate", (event) => send({ Composition: whole(event.data) }));
    on(field, "compositionend", (event) => {
        send({ Composition: "" });
        send({ Text: whole(event.data) });
        field.value = "";
    });
    on(field, "beforeinput", (event) => {
        const code = { deleteContentBackward: "Backspace", insertLineBreak: "Enter" }[event.inputType];
        if (code && !event.isComposing) tap(code);
    });
    on(field, "input", (event) => {
        if (event.isComposing) return;
        if (event.inputType === "insertText") send({ Text: whole(event.data ?? "") });
        field.value = "";
    });
    on(document, "paste", (event) => {
        if (requests.caret) send({ Paste: whole(event.clipboardData.getData("text/plain")) });
        event.preventDefault();
    });

    // The mouse. Its own events, unlike a pointer's, tell of each button, and go on outside the page during a drag.
    const place = (point) => [point.clientX, point.clientY];
    on(canvas, "mousedown", (event) => {
        usesTouch = false;
        if (!isLocked()) send({ Pointer: place(event) });
        send({ Button: [event.button, true] });
        if (!requests.caret) canvas.focus();
        askForGrants();
        event.preventDefault();
    });
    on(window, "mouseup", (event) => send({ Button: [event.button, false] }));
    on(window, "mousemove", (event) => send(isLocked() ? { Movement: [event.movementX, event.movementY] } : { Pointer: place(event) }));
    on(document.documentElement, "mouseleave", () => send({ Pointer: null }));
    on(canvas, "contextmenu", (event) => event.preventDefault());
    on(canvas, "wheel", (event) => {
        const pixels = [1, 100 / 3, 100][event.deltaMode];
        send({ Scroll: [event.deltaX * pixels, event.deltaY * pixels] });
        event.preventDefault();
    });
    on(document, "pointerlockchange", () => {
        send({ Pointer: null });
        // The browser keeps to itself the Escape that frees the mouse, and that should open the game's menu.
        if (!isLocked() && requests.captureMouse && document.hasFocus() && performance.now() - lastEscape > 500) tap("Escape");
    });

    for (const type of ["touchstart", "touchmove", "touchend", "touchcancel"]) {
        on(canvas, type, (event) => {
            usesTouch = true;
            const isDown = type === "touchstart" || type === "touchmove";
            for (const touch of event.changedTouches) send({ Touch: [touch.identifier >>> 0, isDown ? place(touch) : null, type === "touchstart"] });
            if (!isDown) askForGrants();
            if (event.cancelable) event.preventDefault();
        });
    }

    // Gamepads, in the order of the standard mapping.
    const BUTTONS = ["pad_a", "pad_b", "pad_x", "pad_y", "left_bumper", "right_bumper", "left_trigger", "right_trigger",
        "pad_select", "pad_start", "left_stick_click", "right_stick_click", "pad_up", "pad_down", "pad_left", "pad_right"];
    const AXES = ["left_stick", "right_stick"].flatMap((stick) => [["left", "right"], ["up", "down"]].map((ways) => ways.map((way) => `${stick}_${way}`)));
    // The levels of each gamepad, by its index.
    const levels = new Map();
    let pads = [];
    function pollPads() {
        try {
            pads = [...navigator.getGamepads()].filter(Boolean);
        } catch {
            // A page that is framed, or not secure, may be refused them.
        }
        pads.forEach((pad) => levels.has(pad.index) || levels.set(pad.index, {}));
        for (const [number, known] of levels) {
            const pad = pads.find((it) => it.index === number);
            const note = (name, value) => {
                const level = Math.max(0, value || 0);
                if (level !== (known[name] ?? 0)) send({ Pad: [number, name, (known[name] = level)] });
            };
            BUTTONS.forEach((name, index) => note(name, pad?.buttons[index]?.value));
            AXES.forEach((names, index) => names.forEach((name, side) => note(name, pad?.axes[index] * (2 * side - 1))));
            if (!pad && levels.delete(number)) send({ Unplugged: number });
        }
    }
    // Each frame renews a short effect, so that it ends by itself.
    function shake(wanted) {
        for (const pad of pads) {
            const strength = wanted.find(([number]) => number === null || number === pad.index)?.[1];
            if (strength) pad.vibrationActuator?.playEffect("dual-rumble", { duration: 100, strongMagnitude: strength })?.catch(() => {});
        }
    }

    on(document, "fullscreenchange", () => send({ Fullscreen: Boolean(document.fullscreenElement) }));
    on(enlarge, "click", () => {
        document.documentElement.requestFullscreen().catch(() => {});
        canvas.focus();
    });

    on(window, "dragover", (event) => event.preventDefault());
    on(window, "drop", async (event) => {
        event.preventDefault();
        for (const file of [...event.dataTransfer.files]) {
            const path = `/dropped/${whole(file.name).replaceAll("/", "")}`;
            try {
                FS.writeFile(path, new Uint8Array(await file.arrayBuffer()), { canOwn: true });
                send({ Dropped: path });
            } catch {
                warn(`${file.name} cannot be read. Drop a mod as one zip file.`);
            }
        }
    });

    canvas.focus();
    return {
        take() {
            pollPads();
            return events.splice(0);
        },
        // Returns a hint for the player, if one is needed.
        apply(latest) {
            const before = requests;
            requests = latest;
            shake(latest.rumble);
            if (["captureMouse", "fullscreen", "caret"].some((key) => latest[key] && !before[key])) askForGrants();
            if (!latest.captureMouse && isLocked()) document.exitPointerLock();
            if (!latest.fullscreen && before.fullscreen && document.fullscreenElement) document.exitFullscreen();
            if (latest.caret) Object.assign(field.style, { left: `${latest.caret[0]}px`, top: `${latest.caret[1]}px` });
            else if (before.caret) canvas.focus();
            if (latest.copy !== null) navigator.clipboard?.writeText(latest.copy).catch(() => {});
            canvas.style.cursor = latest.hidePointer ? "none" : "";
            enlarge.hidden = !document.fullscreenEnabled || isLocked();
            return latest.captureMouse && !isLocked() && !usesTouch ? "Click to look around with the mouse" : null;
        },
    };
}
