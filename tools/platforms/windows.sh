# shellcheck shell=sh disable=SC2154 # `run` sources this, and sets $work
# Plays the exported games in real windows, on Linux and under Wine, with real keys.

# Waits for a command to succeed, for up to two minutes.
await() {
    for _ in $(seq 600); do
        ! "$@" >/dev/null 2>&1 || return 0
        sleep 0.2
    done
    echo "error: this never came true: $*" >&2
    return 1
}

said() { grep -q "$1" "$work/said.txt"; }
keys() { xdotool key --delay 500 "$@"; }
picture() { import -window "$(xdotool getactivewindow)" "$work/pictures/$game-$system-$1.png"; }

# Presses F1 until the probe answers, and leaves its answer in $state.
ask() {
    : >"$work/said.txt"
    await sh -c "xdotool key F1; sleep 1; grep -q '^state' '$work/said.txt'"
    state=$(grep '^state' "$work/said.txt" | tail -n 1)
}

# expect PART [KEY]: presses the key before each try.
expect() {
    for _ in 1 2 3 4 5 6 7 8 9 10; do
        [ $# = 1 ] || keys "$2"
        ask
        case $state in *"$1"*) return 0 ;; esac
    done
    echo "error: $game on $system: expected $1 in: $state" >&2
    return 1
}

start() {
    [ "$system" = linux ] && set -- "$work/$game-linux/$game" || set -- wine "$work/$game-windows/$game.exe"
    "$@" >>"$work/said.txt" 2>&1 &
    playing=$!
    await xdotool search --onlyvisible --name "^$title\$" windowactivate --sync
}

finish() {
    xdotool key alt+F4
    wait "$playing"
}

for game in platformer showcase; do
    title=$(sed -n 's/^title = "\(.*\)"/\1/p' "content/$game/pack.toml")
    for system in linux windows; do
        rm -rf "$XDG_DATA_HOME/tallow" "$WINEPREFIX"/drive_c/users/*/AppData/Roaming/tallow
        cp -r tools/platforms/probe "$work/$game-$system/mods/"
        start
        expect "size=1280x720"
        picture title
        expect "ready=true" space
        sleep 3
        xdotool keydown d sleep 1.5 keyup d sleep 2
        expect "walked=true"
        picture play
        keys alt+Return
        expect "size=1600x900"
        keys alt+Return
        expect "size=1280x720"
        keys Escape
        expect "page=main"
        keys Down Return
        expect "page=save"
        picture menu
        keys Return
        expect "newest=slot 1"
        finish

        start
        expect "walked=false"
        keys F2
        expect "walked=true"
        finish
        echo "$game on $system: played, went full screen, saved, and went on"
    done
done

# The tools, on Windows: a picture with no window, hot reload, and the editor.
game=tools system=windows
rm -rf "$work/new"
on windows new target/platforms/new
on windows check target/platforms/new
on windows run content/showcase --ticks 120 --screenshot target/platforms/pictures/screenshot-windows.png
on linux run content/showcase --ticks 120 --screenshot target/platforms/pictures/screenshot-linux.png
on windows run target/platforms/new --mod tools/platforms/probe >>"$work/said.txt" 2>&1 &
playing=$!
await xdotool search --onlyvisible --name '^[Nn]ew$' windowactivate --sync
expect "size="
echo "entities.added = {}" >"$work/new/prefabs/added.toml"
await said "reloaded.*added.toml"
keys F12
sleep 5
picture editor
finish
echo "the tools work on Windows"
