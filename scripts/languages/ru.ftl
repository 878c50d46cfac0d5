# The standard menus, translated by a language model.
language-name = Русский
menu-paused = Пауза
menu-resume = Продолжить
menu-save = Сохранить
menu-load = Загрузить
menu-settings = Настройки
menu-controls = Управление
menu-mods = Моды
menu-quit = Выйти
menu-back = Назад
menu-quit-title = Выйти из игры?
menu-quit-note = Всё несохранённое будет потеряно.
menu-keep-playing = Остаться
menu-no-mods = Положите моды в папку «mods» игры или перетащите zip на её веб-страницу.
menu-mod-version = Версия { $version }
menu-mod-version-by = Версия { $version }, автор: { $author }
menu-mod-reason-needs = нужен { $other }
menu-mod-reason-version = нужна другая версия { $other }
menu-mod-reason-conflict = несовместим с { $other }
menu-mod-reason-broken = не загрузился
menu-mod-inactive = не действует
menu-mod-left-out = Не действует: { $reason }
menu-mod-errors = { $count ->
    [one] { $count } ошибка
    [few] { $count } ошибки
   *[other] { $count } ошибок
    }
menu-slot-title = Ячейка { $number }
menu-slot = ячейка { $number }
menu-empty = Пусто
menu-no-saves = Сохранений пока нет.
menu-saved = Сохранено: { $slot }
menu-save-failed = Не удалось сохранить: { $slot }
menu-load-failed = Не удалось загрузить: { $slot }
menu-replace-title = Перезаписать?
menu-replace-note = { $slot }: { $age }
menu-keep = Оставить
menu-replace = Перезаписать
menu-just-now = Только что
menu-minutes-ago = { $count ->
    [one] { $count } минуту назад
    [few] { $count } минуты назад
   *[other] { $count } минут назад
    }
menu-hours-ago = { $count ->
    [one] { $count } час назад
    [few] { $count } часа назад
   *[other] { $count } часов назад
    }
menu-days-ago = { $count ->
    [one] { $count } день назад
    [few] { $count } дня назад
   *[other] { $count } дней назад
    }
menu-language = Язык
menu-volume = Громкость
menu-music = Музыка
menu-sounds = Звуки
menu-effects = Эффекты
menu-mouse-speed = Скорость мыши
menu-invert = Инвертировать обзор по вертикали
menu-game = Игра
menu-display = Экран
menu-fullscreen = Во весь экран
menu-window-size = Размер окна
menu-vsync = Вертикальная синхронизация
menu-render-scale = Масштаб рендера
menu-controls-note = Выберите действие, чтобы назначить другую клавишу или кнопку.
menu-unbound = Нет
menu-reset = Сбросить всё
menu-rebind-title = Нажмите клавишу
menu-rebind-for = для «{ $action }»
menu-rebind-note = Escape оставит всё как есть.
menu-online = Игра по сети
menu-host = Создать игру
menu-join-note = Или войдите в игру по коду, который показывает её хост.
menu-code = Код
menu-address = Адрес
menu-join = Войти
menu-joining = Подключение…
menu-cancel = Отмена
menu-online-problem = Не получилось: { $problem }
menu-hosting = Другие могут войти по этому коду.
menu-hosting-on-port = Другим нужны адрес этого компьютера, порт { $port } и этот код.
menu-players = Игроков: { $count }
menu-copy-code = Копировать код
menu-stop-hosting = Закрыть игру
menu-leave = Покинуть игру
menu-paused-by = Игрок { $player } поставил игру на паузу
