// Plays the mixer's samples, as short buffers that are queued end to end. An AudioWorklet would need shared memory, and
// so headers that many hosts do not send.

function createSound(hasStopped) {
    const FRAMES = 1024;
    // In seconds. The queue grows after a slow frame, so that the next slow one leaves no gap, and then shrinks again.
    const LEAST_AHEAD = 0.06, MOST_AHEAD = 0.4;
    let context = null, render = null, end = 0, ahead = LEAST_AHEAD, last = performance.now();

    // A browser allows sound only once the player has done something.
    const allow = () => {
        context ??= new AudioContext();
        if (context.state !== "running") context.resume();
    };
    ["pointerup", "pointerdown", "keydown"].forEach((type) => addEventListener(type, allow, true));

    setInterval(() => {
        const seconds = (performance.now() - last) / 1000;
        last = performance.now();
        if (!render || hasStopped() || document.hidden) return;
        // Until then, sounds run their course unheard.
        if (context?.state !== "running") return void render(48000, Math.ceil(Math.min(seconds, 1) * 48000));
        ahead = Math.min(MOST_AHEAD, Math.max(LEAST_AHEAD, ahead - seconds / 20, seconds * 1.5));
        const rate = context.sampleRate;
        if (end < context.currentTime * rate) end = Math.ceil((context.currentTime + 0.01) * rate);
        for (; end < (context.currentTime + ahead) * rate; end += FRAMES) {
            const samples = render(rate, FRAMES), buffer = context.createBuffer(2, FRAMES, rate);
            for (const side of [0, 1]) {
                const channel = buffer.getChannelData(side);
                for (let frame = 0; frame < FRAMES; frame++) channel[frame] = samples[2 * frame + side];
            }
            const source = new AudioBufferSourceNode(context, { buffer });
            source.connect(context.destination);
            source.start(end / rate);
        }
    }, 10);

    return { open: (callback) => (render = callback) };
}
