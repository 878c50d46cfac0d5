--!strict
-- The pause menu's page for the options that the game and its mods declare.
local Menu = require("menu_parts")

local pages: any = {}

-- More rows than this scroll.
local ROWS = 8
-- Before each widget's name, so that no option is taken for a page or for "back".
local PREFIX = "option:"

local function describe(number: number): string
    return tostring(math.round(number * 100) / 100)
end

local function widget_for(option: any): any
    local key = `option-{option.name}`
    local widget: any = { tooltip = option.description }
    local label = if option.label ~= "" then option.label else Menu.words(option.name)
    if ui.has_message(key) then
        widget.message, label = key, ""
        widget.tooltip = if ui.has_message(`{key}.tooltip`) then "" else widget.tooltip
    end
    if #option.choices > 0 then
        widget.kind, widget.text, widget.items = "dropdown", label, {}
        for index, choice in option.choices do
            widget.items[index] = { text = Menu.name(key, choice) }
        end
        widget.selected = table.find(option.choices, option.value)
    elseif type(option.value) == "boolean" then
        widget.kind, widget.text, widget.on = "toggle", label, option.value
    elseif type(option.value) == "number" then
        widget.kind, widget.text, widget.value, widget.detail = "slider", label, option.value, describe(option.value)
        widget.min, widget.max, widget.step = option.min, option.max, option.step
    else
        widget.kind, widget.text, widget.detail, widget.max_length = "field", option.value, label, 50
    end
    return widget
end

pages.options = { title = "menu-game", back = "settings", on = {} }

function pages.options.build(_menu: Entity, card: Entity)
    local options, rows = settings.options(), card
    if #options > ROWS then
        rows = Menu.add(card, "rows", { kind = "scroll", flow = "column", size = { 0, 440 } })
    end
    for _, option in options do
        Menu.add(rows, PREFIX .. option.name, widget_for(option))
    end
    Menu.buttons(card, { "back", "menu-back" })
end

function pages.options.on.changed(_menu: Entity, data: any, widget: Entity)
    for _, option in settings.options() do
        if data.name ~= PREFIX .. option.name then
            continue
        elseif widget.widget.kind == "slider" then
            widget.widget.detail = describe(data.value)
        end
        local value = if #option.choices > 0 then option.choices[data.value] else data.value
        local change: any = { options = { [option.name] = value } }
        -- This fails for a text that is too long, and the last that fitted stays.
        pcall(settings.change, change)
    end
end

return pages
