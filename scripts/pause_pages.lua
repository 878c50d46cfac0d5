--!strict
-- The pages of the pause menu, by name. A button that has a page's name leads to it, and one named "back" leads to
-- the page's `back`. `build` fills the card, and `on` answers signals by their names.
local Menu = require("menu_parts")

local pages: any = {}

-- About what two lines have room for.
local DESCRIPTION_LETTERS = 125

local scripts = {
    require("pause_saves"),
    require("pause_settings"),
    require("pause_display"),
    require("pause_options"),
    require("pause_online"),
}
for _, script in scripts do
    for name, page in script do
        pages[name] = page
    end
end

pages.main = { title = "menu-paused", width = 400 }

-- Saves, mods and the game's options are player 1's.
function pages.main.build(menu: Entity, card: Entity)
    local is_first = menu.opener == 1
    Menu.button(card, "back", "menu-resume")
    if is_first then
        Menu.button(card, "save", "menu-save")
        Menu.button(card, "load", "menu-load")
    end
    if is_first and menu.lobby then
        Menu.button(card, "online", "menu-online")
    end
    Menu.button(card, "settings", "menu-settings")
    Menu.button(card, "controls", "menu-controls")
    if is_first then
        Menu.button(card, "mods", "menu-mods")
    end
    Menu.button(card, if is_first then "quit" else "leave", if is_first then "menu-quit" else "menu-leave")
end

pages.main.on = {}

function pages.main.on.clicked(menu: Entity, button: any)
    if button.name == "leave" then
        menu:close()
        input.player(menu.opener).leave()
    end
end

pages.quit = { title = "menu-quit-title", width = 480, back = "main", on = {} }

function pages.quit.build(_menu: Entity, card: Entity)
    Menu.note(card, "menu-quit-note", 0)
    Menu.buttons(card, { "back", "menu-keep-playing" }, { "confirm", "menu-quit" })
end

function pages.quit.on.clicked()
    game.quit()
end

pages.mods = { title = "menu-mods", back = "main", on = {} }

function pages.mods.build(_menu: Entity, card: Entity)
    Menu.add(card, "list", { kind = "list", rows = 7 })
    Menu.note(card, "", 2)
    Menu.buttons(card, { "back", "menu-back" })
    game.list_mods()
end

function pages.mods.on.changed(menu: Entity)
    local screen = menu.screen
    local mod = menu.memo.mods[screen:find("list").widget.selected]
    local text: string = if mod then (string.gsub(mod.description, "%s+", " ")) else ""
    local cut = utf8.offset(text, DESCRIPTION_LETTERS)
    screen:find("note").widget.text = if cut and cut < #text then `{string.sub(text, 1, cut - 1)}…` else text
end

function pages.mods.on.mods_listed(menu: Entity, mods: any)
    local items = {}
    for index, mod in mods do
        items[index] = { text = mod.title, detail = mod.problem or mod.version, on = mod.on }
    end
    local list = menu.screen:find("list").widget
    menu.memo.mods, list.items, list.message = mods, items, "menu-no-mods"
    pages.mods.on.changed(menu)
    if #mods == 0 then
        ui.focus(menu.screen:find("back"))
    end
end

function pages.mods.on.chosen(menu: Entity, row: any)
    local mod = menu.memo.mods[row.value]
    settings.change({ mods = { [mod.name] = not mod.on } })
    game.list_mods()
end

return pages
