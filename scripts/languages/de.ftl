# The standard menus, translated by a language model.
language-name = Deutsch
menu-paused = Pause
menu-resume = Weiter
menu-save = Speichern
menu-load = Laden
menu-settings = Einstellungen
menu-controls = Steuerung
menu-mods = Mods
menu-quit = Beenden
menu-back = Zurück
menu-quit-title = Spiel beenden?
menu-quit-note = Was nicht gespeichert ist, geht verloren.
menu-keep-playing = Weiterspielen
menu-no-mods = Lege Mods in den Ordner „mods“ des Spiels oder ziehe eine ZIP-Datei auf seine Webseite.
menu-mod-version = Version { $version }
menu-mod-version-by = Version { $version }, von { $author }
menu-mod-reason-needs = braucht { $other }
menu-mod-reason-version = braucht eine andere Version von { $other }
menu-mod-reason-conflict = verträgt sich nicht mit { $other }
menu-mod-reason-broken = wurde nicht geladen
menu-mod-inactive = nicht aktiv
menu-mod-left-out = Nicht aktiv: { $reason }
menu-mod-errors = { $count } Fehler
menu-slot-title = Platz { $number }
menu-slot = Platz { $number }
menu-empty = Leer
menu-no-saves = Es wurde noch nichts gespeichert.
menu-saved = Gespeichert: { $slot }
menu-save-failed = Speichern fehlgeschlagen: { $slot }
menu-load-failed = Laden fehlgeschlagen: { $slot }
menu-replace-title = Überschreiben?
menu-replace-note = { $slot }: { $age }
menu-keep = Behalten
menu-replace = Überschreiben
menu-just-now = Gerade eben
menu-minutes-ago = { $count ->
    [one] Vor { $count } Minute
   *[other] Vor { $count } Minuten
    }
menu-hours-ago = { $count ->
    [one] Vor { $count } Stunde
   *[other] Vor { $count } Stunden
    }
menu-days-ago = { $count ->
    [one] Vor { $count } Tag
   *[other] Vor { $count } Tagen
    }
menu-language = Sprache
menu-volume = Lautstärke
menu-music = Musik
menu-sounds = Geräusche
menu-effects = Effekte
menu-mouse-speed = Maustempo
menu-invert = Blick nach oben und unten umkehren
menu-game = Spiel
menu-display = Anzeige
menu-fullscreen = Vollbild
menu-window-size = Fenstergröße
menu-vsync = VSync
menu-render-scale = Renderauflösung
menu-controls-note = Wähle eine Aktion, um ihr eine andere Taste zu geben.
menu-unbound = Keine
menu-reset = Alle zurücksetzen
menu-rebind-title = Drücke eine Taste
menu-rebind-for = für „{ $action }“
menu-rebind-note = Escape lässt alles, wie es ist.
menu-online = Online spielen
menu-host = Spiel eröffnen
menu-join-note = Oder tritt einem Spiel mit dem Code seines Hosts bei.
menu-code = Code
menu-address = Adresse
menu-join = Beitreten
menu-joining = Verbindung wird aufgebaut…
menu-cancel = Abbrechen
menu-online-problem = Das hat nicht geklappt: { $problem }
menu-hosting = Andere können mit diesem Code beitreten.
menu-hosting-on-port = Andere können mit der Adresse dieses Rechners, Port { $port } und diesem Code beitreten.
menu-players = Spieler: { $count }
menu-copy-code = Code kopieren
menu-stop-hosting = Spiel schließen
menu-leave = Spiel verlassen
menu-paused-by = Spieler { $player } hat das Spiel angehalten
