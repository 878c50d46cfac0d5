# The standard menus, translated by a language model.
language-name = Español
menu-paused = Pausa
menu-resume = Continuar
menu-save = Guardar
menu-load = Cargar
menu-settings = Ajustes
menu-controls = Controles
menu-mods = Mods
menu-quit = Salir
menu-back = Volver
menu-quit-title = ¿Salir del juego?
menu-quit-note = Lo que no se haya guardado se perderá.
menu-keep-playing = Seguir jugando
menu-no-mods = Pon los mods en la carpeta «mods» del juego o suelta un zip en su página web.
menu-mod-version = Versión { $version }
menu-mod-version-by = Versión { $version }, de { $author }
menu-mod-reason-needs = necesita { $other }
menu-mod-reason-version = necesita otra versión de { $other }
menu-mod-reason-conflict = incompatible con { $other }
menu-mod-reason-broken = no se ha cargado
menu-mod-inactive = inactivo
menu-mod-left-out = Inactivo: { $reason }
menu-mod-errors = { $count ->
    [one] { $count } error
   *[other] { $count } errores
    }
menu-slot-title = Ranura { $number }
menu-slot = ranura { $number }
menu-empty = Vacía
menu-no-saves = Aún no hay partidas guardadas.
menu-saved = Guardado: { $slot }
menu-save-failed = No se pudo guardar: { $slot }
menu-load-failed = No se pudo cargar: { $slot }
menu-replace-title = ¿Sobrescribir?
menu-replace-note = { $slot }: { $age }
menu-keep = Conservar
menu-replace = Sobrescribir
menu-just-now = Ahora mismo
menu-minutes-ago = { $count ->
    [one] Hace { $count } minuto
   *[other] Hace { $count } minutos
    }
menu-hours-ago = { $count ->
    [one] Hace { $count } hora
   *[other] Hace { $count } horas
    }
menu-days-ago = { $count ->
    [one] Hace { $count } día
   *[other] Hace { $count } días
    }
menu-language = Idioma
menu-volume = Volumen
menu-music = Música
menu-sounds = Sonidos
menu-effects = Efectos visuales
menu-mouse-speed = Velocidad del ratón
menu-invert = Invertir la vista vertical
menu-game = Juego
menu-display = Pantalla
menu-fullscreen = Pantalla completa
menu-window-size = Tamaño de ventana
menu-vsync = Sincronización vertical
menu-render-scale = Escala de render
menu-controls-note = Elige una acción para asignarle otra tecla o botón.
menu-unbound = Ninguna
menu-reset = Restablecer todo
menu-rebind-title = Pulsa una tecla o botón
menu-rebind-for = para «{ $action }»
menu-rebind-note = Escape lo deja como está.
menu-online = Jugar en línea
menu-host = Crear una partida
menu-join-note = O únete a una partida con el código que muestra su anfitrión.
menu-code = Código
menu-address = Dirección
menu-join = Unirse
menu-joining = Conectando…
menu-cancel = Cancelar
menu-online-problem = No ha funcionado: { $problem }
menu-hosting = Los demás pueden unirse con este código.
menu-hosting-on-port = Los demás pueden unirse con la dirección de este equipo, el puerto { $port } y este código.
menu-players = Jugadores: { $count }
menu-copy-code = Copiar el código
menu-stop-hosting = Cerrar la partida
menu-leave = Salir de la partida
menu-paused-by = El jugador { $player } ha pausado el juego
