--!strict
-- The widgets for the options of `options.toml`, on the pause menu's Game and Mods pages.
local Menu = require("menu_parts")

local Rows = {}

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

-- A switch, a slider, a drop-down or a field, for one of `settings.options()`.
function Rows.add(parent: Entity, option: any): Entity
    return Menu.add(parent, PREFIX .. option.name, widget_for(option))
end

-- Takes a row's "changed" signal to the player's settings.
function Rows.change(data: any, row: Entity)
    for _, option in settings.options() do
        if data.name ~= PREFIX .. option.name then
            continue
        elseif row.widget.kind == "slider" then
            row.widget.detail = describe(data.value)
        end
        local value = if #option.choices > 0 then option.choices[data.value] else data.value
        local change: any = { options = { [option.name] = value } }
        -- This fails for a text that is too long, and the last that fitted stays.
        pcall(settings.change, change)
    end
end

return Rows
