--!strict
-- The pause menu's pages for settings and key bindings.
local Menu = require("menu_parts")

local pages: any = {}

local VOLUMES = { { "master", "menu-volume" }, { "music", "menu-music" }, { "effects", "menu-sounds" } }
-- The effects setting, and the degrees of look for each pixel, that show as 100%.
local USUAL_EFFECTS, USUAL_SENSITIVITY = 200, 0.12

local function set_percent(slider: Entity, percent: number)
    slider.widget.value, slider.widget.detail = percent, `{math.round(percent)}%`
end

local function add_slider(card: Entity, name: string, text: string, percent: number, min: number, max: number)
    set_percent(Menu.add(card, name, { kind = "slider", text = text, min = min, max = max, step = 5 }), percent)
end

pages.settings = { title = "menu-settings", back = "main", on = {} }

function pages.settings.build(menu: Entity, card: Entity)
    local languages = settings.languages()
    if #languages > 1 then
        local dropdown: any = { kind = "dropdown", text = "menu-language", items = {} }
        for index, language in languages do
            dropdown.items[index] = { text = language.name }
            dropdown.selected = if language.code == settings.player(menu.opener).language
                then index
                else dropdown.selected
        end
        Menu.add(card, "language", dropdown)
    end
    for _, volume in VOLUMES do
        add_slider(card, volume[1], volume[2], audio.volume(volume[1], menu.opener) * 100, 0, 100)
    end
    add_slider(card, "particles", "menu-effects", 100, 0, 150)
    if menu.mouse_look then
        local look = settings.player(menu.opener).look
        add_slider(card, "sensitivity", "menu-mouse-speed", look.sensitivity / USUAL_SENSITIVITY * 100, 10, 300)
        Menu.add(card, "invert_y", { kind = "toggle", text = "menu-invert", on = look.invert_y })
    end
    local buttons = Menu.buttons(card, { "back", "menu-back" }, { "display", "menu-display" })
    if menu.opener == 1 and #settings.options() > 0 then
        Menu.button(buttons, "options", "menu-game")
    end
    settings.player(menu.opener).read()
end

function pages.settings.on.settings_read(menu: Entity, chosen: any)
    set_percent(menu.screen:find("particles"), (chosen.effects or USUAL_EFFECTS) / USUAL_EFFECTS * 100)
end

function pages.settings.on.changed(menu: Entity, data: any, widget: Entity)
    if data.name == "invert_y" then
        settings.player(menu.opener).change({ invert_y = data.value })
        return
    elseif data.name == "language" then
        local language = settings.languages()[data.value]
        settings.player(menu.opener).change({ language = language and language.code })
        return
    end
    set_percent(widget, data.value)
    local share = data.value / 100
    if data.name == "particles" then
        settings.player(menu.opener).change({ effects = math.round(share * USUAL_EFFECTS) })
    elseif data.name == "sensitivity" then
        settings.player(menu.opener).change({ sensitivity = share * USUAL_SENSITIVITY })
    else
        settings.player(menu.opener).change({ volumes = { [data.name] = share } })
    end
end

local function actions_of(menu: Entity): { string }
    return if #menu.actions > 0 then menu.actions else input.player(menu.opener).actions()
end

local function is_on_pad(key: string): boolean
    return (key:find("^pad_") or key:find("stick") or key:find("bumper") or key:find("trigger")) ~= nil
end

local function list_bindings(menu: Entity)
    local items, controls, screen = {}, input.player(menu.opener), ui.player(menu.opener)
    for index, action in actions_of(menu) do
        local keys: { string } = {}
        for _, key in controls.bindings(action) :: { string } do
            local message = `key-{key}`
            local name: string = if ui.has_message(message) then screen.translate(message) else controls.label(key)
            table.insert(keys, name)
        end
        local detail = if #keys > 0 then table.concat(keys, ", ") else screen.translate("menu-unbound")
        items[index] = { text = Menu.name("action", action, menu.opener), detail = detail }
    end
    menu.screen:find("list").widget.items = items
end

pages.controls = { title = "menu-controls", width = 720, back = "main", on = { settings_read = list_bindings } }

function pages.controls.build(menu: Entity, card: Entity)
    local place = menu.memo.place or { selected = 1 }
    local list = Menu.add(card, "list", { kind = "list", rows = 9, text_size = 20 })
    Menu.note(card, "menu-controls-note", 0)
    Menu.buttons(card, { "back", "menu-back" }, { "reset", "menu-reset" })
    list_bindings(menu)
    list.widget.selected, list.widget.scroll = place.selected, place.scroll or 0
end

function pages.controls.on.chosen(menu: Entity, row: any, list: Entity)
    menu.memo.place = { selected = row.value, scroll = list.widget.scroll }
    menu.memo.action = actions_of(menu)[row.value]
    menu:show("rebind")
end

function pages.controls.on.clicked(menu: Entity)
    settings.player(menu.opener).change({ reset_bindings = actions_of(menu) })
    settings.player(menu.opener).read()
end

pages.rebind = { title = "menu-rebind-title", width = 480, back = "controls" }

function pages.rebind.build(menu: Entity, card: Entity)
    -- The mouse's buttons can be bound too.
    menu.screen.widget.blocks_pointer, card.widget.blocks_pointer = false, false
    Menu.add(
        card,
        "action",
        { text = "menu-rebind-for", values = { action = Menu.name("action", menu.memo.action, menu.opener) } }
    )
    Menu.note(card, "menu-rebind-note", 0)
end

-- A key takes the place of the action's keys, and a gamepad's button that of its buttons.
function pages.rebind.update(menu: Entity)
    local pressed = input.player(menu.opener).pressed_key
    if not pressed then
        return
    end
    local keys = { pressed }
    for _, key in input.player(menu.opener).bindings(menu.memo.action) do
        if is_on_pad(key) ~= is_on_pad(pressed) then
            table.insert(keys, key)
        end
    end
    local change: any = { bindings = { [menu.memo.action] = keys } }
    -- This fails for a key that the engine keeps for itself, and the page waits for another.
    if pcall(settings.player(menu.opener).change, change) then
        settings.player(menu.opener).read()
        menu:show("controls")
    end
end

return pages
