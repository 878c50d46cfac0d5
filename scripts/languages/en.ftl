# The standard menus. A game's or a mod's file of this name adds to these messages, and replaces any of them.
language-name = English
menu-paused = Paused
menu-resume = Resume
menu-save = Save
menu-load = Load
menu-settings = Settings
menu-controls = Controls
menu-mods = Mods
menu-quit = Quit
menu-back = Back
menu-quit-title = Quit the game?
menu-quit-note = What is not saved will be lost.
menu-keep-playing = Keep playing
menu-no-mods = Put mods in the game's mods folder, or drop a zip on its web page.
menu-mod-version = Version { $version }
menu-mod-version-by = Version { $version }, by { $author }
menu-mod-reason-needs = needs { $other }
menu-mod-reason-version = needs another version of { $other }
menu-mod-reason-conflict = conflicts with { $other }
menu-mod-reason-broken = did not load
menu-mod-inactive = not in play
menu-mod-left-out = Not in play: { $reason }
menu-mod-errors = { $count ->
    [one] { $count } error
   *[other] { $count } errors
    }
menu-slot-title = Slot { $number }
menu-slot = slot { $number }
menu-empty = Empty
menu-no-saves = Nothing has been saved yet.
menu-saved = Saved in { $slot }
menu-save-failed = Could not save in { $slot }
menu-load-failed = Could not load { $slot }
menu-replace-title = Replace this save?
menu-replace-note = { $slot }: { $age }
menu-keep = Keep it
menu-replace = Replace
menu-just-now = Just now
menu-minutes-ago = { $count ->
    [one] { $count } minute ago
   *[other] { $count } minutes ago
    }
menu-hours-ago = { $count ->
    [one] { $count } hour ago
   *[other] { $count } hours ago
    }
menu-days-ago = { $count ->
    [one] { $count } day ago
   *[other] { $count } days ago
    }
menu-language = Language
menu-volume = Volume
menu-music = Music
menu-sounds = Sounds
menu-effects = Visual effects
menu-mouse-speed = Mouse speed
menu-invert = Invert looking up and down
menu-game = Game
menu-display = Display
menu-fullscreen = Full screen
menu-window-size = Window size
menu-vsync = Vsync
menu-render-scale = Render scale
menu-controls-note = Choose an action to give it another key or button.
menu-unbound = None
menu-reset = Reset all
menu-rebind-title = Press a key or button
menu-rebind-for = for “{ $action }”
menu-rebind-note = Escape leaves it as it is.
menu-online = Play online
menu-host = Host a game
menu-join-note = Or join a game with the code that its host shows.
menu-code = Code
menu-address = Address
menu-join = Join
menu-joining = Joining…
menu-cancel = Cancel
menu-online-problem = That did not work: { $problem }
menu-hosting = Others can join with this code.
menu-hosting-on-port = Others can join with this machine’s address, port { $port } and this code.
menu-players = Players: { $count }
menu-copy-code = Copy the code
menu-stop-hosting = Stop hosting
menu-leave = Leave the game
menu-paused-by = Player { $player } has paused the game
