# The standard menus, translated by a language model.
language-name = Français
menu-paused = Pause
menu-resume = Reprendre
menu-save = Sauvegarder
menu-load = Charger
menu-settings = Paramètres
menu-controls = Commandes
menu-mods = Mods
menu-quit = Quitter
menu-back = Retour
menu-quit-title = Quitter le jeu ?
menu-quit-note = Ce qui n’est pas sauvegardé sera perdu.
menu-keep-playing = Continuer
menu-no-mods = Placez les mods dans le dossier « mods » du jeu, ou déposez un zip sur sa page web.
menu-mod-version = Version { $version }
menu-mod-version-by = Version { $version }, par { $author }
menu-mod-reason-needs = nécessite { $other }
menu-mod-reason-version = nécessite une autre version de { $other }
menu-mod-reason-conflict = incompatible avec { $other }
menu-mod-reason-broken = n’a pas été chargé
menu-mod-inactive = inactif
menu-mod-left-out = Inactif : { $reason }
menu-mod-errors = { $count ->
    [one] { $count } erreur
   *[other] { $count } erreurs
    }
menu-slot-title = Emplacement { $number }
menu-slot = emplacement { $number }
menu-empty = Vide
menu-no-saves = Aucune sauvegarde pour l’instant.
menu-saved = Sauvegardé : { $slot }
menu-save-failed = Échec de la sauvegarde : { $slot }
menu-load-failed = Échec du chargement : { $slot }
menu-replace-title = Remplacer ?
menu-replace-note = { $slot } : { $age }
menu-keep = Garder
menu-replace = Remplacer
menu-just-now = À l’instant
menu-minutes-ago = { $count ->
    [one] Il y a { $count } minute
   *[other] Il y a { $count } minutes
    }
menu-hours-ago = { $count ->
    [one] Il y a { $count } heure
   *[other] Il y a { $count } heures
    }
menu-days-ago = { $count ->
    [one] Il y a { $count } jour
   *[other] Il y a { $count } jours
    }
menu-language = Langue
menu-volume = Volume
menu-music = Musique
menu-sounds = Sons
menu-effects = Effets visuels
menu-mouse-speed = Vitesse de la souris
menu-invert = Inverser la vue verticale
menu-game = Jeu
menu-display = Affichage
menu-fullscreen = Plein écran
menu-window-size = Taille de la fenêtre
menu-vsync = Synchronisation verticale
menu-render-scale = Échelle du rendu
menu-controls-note = Choisissez une action pour lui donner une autre touche.
menu-unbound = Aucune
menu-reset = Tout réinitialiser
menu-rebind-title = Appuyez sur une touche
menu-rebind-for = pour « { $action } »
menu-rebind-note = Échap ne change rien.
menu-online = Jouer en ligne
menu-host = Héberger une partie
menu-join-note = Ou rejoignez une partie avec le code affiché par son hôte.
menu-code = Code
menu-address = Adresse
menu-join = Rejoindre
menu-joining = Connexion…
menu-cancel = Annuler
menu-online-problem = Cela n’a pas marché : { $problem }
menu-hosting = Les autres peuvent vous rejoindre avec ce code.
menu-hosting-on-port = Les autres peuvent vous rejoindre avec l’adresse de cette machine, le port { $port } et ce code.
menu-players = Joueurs : { $count }
menu-copy-code = Copier le code
menu-stop-hosting = Ne plus héberger
menu-leave = Quitter la partie
menu-paused-by = Le joueur { $player } a mis le jeu en pause
