# shellcheck shell=sh disable=SC2154 # `run` sources this, and sets $work
# Plays tools/platforms/arena online in real windows, with real keys, on a bad line. Each program prints the hash of every
# confirmed tick, and all must be the host's.

arena=$work/arena
line="--net-delay 150 --net-jitter 30 --net-loss 5"
started=

await_line() {
    for _ in $(seq 1500); do
        ! grep -q "$2" "$work/$1.log" || return 0
        sleep 0.2
    done
    echo "error: $1 never said $2" >&2
    return 1
}

# player NAME PROGRAM ARGUMENTS...: opens a window on a display of its own, and presses keys in it. Sets $program.
player() {
    name=$1 command=$2
    shift 2
    : >"$work/$name.display"
    Xvfb -displayfd 3 -screen 0 160x160x24 -nolisten tcp 3>"$work/$name.display" 2>/dev/null &
    started="$started $!"
    until [ -s "$work/$name.display" ]; do sleep 0.1; done
    own=:$(cat "$work/$name.display")
    # shellcheck disable=SC2086 # a command of several words
    DISPLAY=$own $command run "target/platforms/arena" --size 160x160 --saves "target/platforms/saved-${name%-*}" "$@" \
        >"$work/$name.txt" 2>"$work/$name.log" &
    program=$!
    started="$started $program"
    while sleep 0.1; do
        # shellcheck disable=SC2046 # one word a key
        set -- $(shuf -n 1 -e a d w s) $(shuf -n 1 -e space w)
        DISPLAY=$own xdotool search --onlyvisible --name arena windowfocus keydown "$1" sleep 0.4 key "$2" keyup "$1" || true
    done >/dev/null 2>&1 &
    started="$started $!"
}

begin_game() {
    rm -rf "$arena" "$work"/saved-*
    cp -r tools/platforms/arena "$arena"
    "$TALLOW_RUNTIMES/linux/tallow" relay 127.0.0.1:0 2>"$work/relay.log" &
    started=$!
    await_line relay "relaying on"
    relay=$(sed -n 's/relaying on //p' "$work/relay.log")
    player host "$TALLOW_RUNTIMES/linux/tallow" --host --relay "$relay" --code arena
    await_line host "opened a room"
}

# shellcheck disable=SC2086 # several arguments
guest() { player "$1" "$2" --join "$relay" --code arena $line; }

edit() { sed -i 's/speed = 4/speed = 6/' "$arena/scripts/ball.lua"; }

# end_game NAMES...: compares what each printed with the host's.
end_game() {
    # shellcheck disable=SC2086 # several processes
    kill $started 2>/dev/null || true
    sleep 3
    for name in "$@"; do
        if grep "diverged\|^error" "$work/$name.log" "$work/host.log"; then return 1; fi
        tr -d '\r' <"$work/$name.txt" | awk -v name="$name" 'NR == FNR { hashes[$1] = $2; last = $1; next }
            NF == 3 && $1 <= last { seen++; wrong += hashes[$1] != $2; jumps = $3 }
            END { print name ": " seen " ticks, " wrong + 0 " with another hash than the host, " jumps " jumps"; exit wrong || seen < 600 }' "$work/host.txt" -
    done
}

# Four programs for ten minutes, through a late join, a crash, a return and an edit.
marathon() {
    linux=$TALLOW_RUNTIMES/linux/tallow
    begin_game
    guest ann "$linux"
    guest bob "$linux"
    crashing=$program
    sleep 120
    guest cat "$linux"
    sleep 120
    kill -9 "$crashing"
    await_line host "stopped answering"
    guest bob-again "$linux"
    sleep 120
    edit
    until [ "$(wc -l <"$work/host.txt")" -ge 36600 ]; do sleep 1; done
    end_game ann bob cat bob-again
}

# Linux, Windows and a browser in one game.
mixed() {
    begin_game
    on linux export "$arena" --target web --out "$work/arena-web"
    guest wine "wine $TALLOW_RUNTIMES/windows/tallow.exe"
    node tools/platforms/guest.js "$work" "$relay" >"$work/browser.txt" 2>"$work/browser.log" &
    started="$started $!"
    await_line wine "joined the game"
    await_line browser "joined the game"
    sleep 30
    edit
    await_line browser reloaded
    sleep 30
    end_game wine browser
}
