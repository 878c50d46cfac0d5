--!strict
-- The pages of the pause menu, by name. A button that has a page's name leads to it, and one named "back" leads to
-- the page's `back`. `build` fills the card, and `on` answers signals by their names.
local Menu = require("menu_parts")

local pages: any = {}

local scripts = {
    require("pause_saves"),
    require("pause_settings"),
    require("pause_display"),
    require("pause_options"),
    require("pause_mods"),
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

return pages
