--!strict
-- The pause menu's page for the options that the game and its mods declare.
local Menu = require("menu_parts")
local Rows = require("pause_option_rows")

local pages: any = {}

-- More rows than this scroll.
local ROWS = 8

pages.options = { title = "menu-game", back = "settings", on = {} }

function pages.options.build(_menu: Entity, card: Entity)
    local options, rows = settings.options(), card
    if #options > ROWS then
        rows = Menu.add(card, "rows", { kind = "scroll", flow = "column", size = { 0, 440 } })
    end
    for _, option in options do
        Rows.add(rows, option)
    end
    Menu.buttons(card, { "back", "menu-back" })
end

function pages.options.on.changed(_menu: Entity, data: any, widget: Entity)
    Rows.change(data, widget)
end

return pages
