--!strict
-- The pause menu's page for mods: a list with their switches, and beside it one mod's description, errors and options.
local Menu = require("menu_parts")
local Rows = require("pause_option_rows")
local theme = require("menu_theme")

local pages: any = {}

local LIST_ROWS, LIST_WIDTH = 11, 360
-- More options than this scroll.
local OPTION_ROWS, OPTION_HEIGHT, OPTION_GAP = 5, 44, 6
-- A longer label may be cut short, and so is also its row's tooltip.
local LABEL_LETTERS = 16
-- The pointer rests on a mod for this many ticks before it shows, so that it can cross others on its way to an option.
local REST_TICKS = 12

local function reason_of(mod: any): string?
    return if mod.reason then ui.translate(`menu-mod-reason-{mod.reason}`, { other = mod.other }) else nil
end

local function status_of(mod: any): string?
    if mod.reason then
        return ui.translate("menu-mod-inactive")
    end
    return if #mod.errors > 0 then ui.translate("menu-mod-errors", { count = #mod.errors }) else nil
end

local function clear(parent: Entity)
    for _, child in parent.children do
        child:despawn()
    end
end

-- What a mod says of itself is never taken for the key of a message.
local function add_text(parent: Entity, name: string, text: string?, size: number, color: string?)
    if text and text ~= "" then
        world.spawn({ name = name, parent = parent, widget = { text = text, text_size = size, text_color = color } })
    end
end

local function show_about(about: Entity, mod: any)
    local reason, values = reason_of(mod), { version = mod.version, author = mod.author }
    local byline = ui.translate(if mod.author == "" then "menu-mod-version" else "menu-mod-version-by", values)
    clear(about)
    add_text(about, "mod_title", mod.title, 26)
    add_text(about, "mod_version", byline, 16, theme.faint)
    add_text(about, "mod_problem", reason and ui.translate("menu-mod-left-out", { reason = reason }), 18, theme.failure)
    add_text(about, "mod_description", mod.description, 18)
    for _, text in mod.errors do
        add_text(about, "mod_error", text, 16, theme.failure)
    end
end

-- Rows that are there stay, as one of them may be held.
local function show_options(menu: Entity, rows: Entity, mod: any)
    local options, names = {}, {}
    for _, option in settings.options() do
        if option.pack == mod.name then
            table.insert(options, option)
            table.insert(names, option.name)
        end
    end
    local shown = table.concat(names, " ")
    if shown ~= menu.memo.mod_options then
        menu.memo.mod_options = shown
        clear(rows)
        local height = math.min(#options, OPTION_ROWS) * (OPTION_HEIGHT + OPTION_GAP)
        rows.widget.visible, rows.widget.scrolled = #options > 0, vector.zero
        rows.widget.size = vector.create(0, height, 0)
        for _, option in options do
            local row = Rows.add(rows, option).widget
            row.size = vector.create(0, OPTION_HEIGHT, 0)
            if row.tooltip == "" and row.message == "" and (utf8.len(option.label) or 0) > LABEL_LETTERS then
                row.tooltip = option.label
            end
        end
    end
end

local function show(menu: Entity, row: number)
    local mod, about = menu.memo.mods[row], menu.screen:find("mod_about")
    if row ~= menu.memo.mod_row then
        about.widget.scrolled = vector.zero
    end
    menu.memo.mod_row, menu.memo.mod_rest = row, nil
    show_about(about, mod)
    show_options(menu, menu.screen:find("mod_options"), mod)
end

pages.mods = { title = "menu-mods", width = 930, back = "main", on = {} }

function pages.mods.build(menu: Entity, card: Entity)
    local body, row = Menu.add(card, "body", { flow = "row" }), menu.memo.mod_row or 1
    local list = Menu.add(body, "list", { kind = "list", rows = LIST_ROWS, size = { LIST_WIDTH, 0 }, text_size = 20 })
    list.widget.selected, list.widget.scroll = row, math.max(row - LIST_ROWS, 0)
    local side = Menu.add(body, "mod", { flow = "column", fill = "both", text_size = 18 })
    Menu.add(side, "mod_about", { kind = "scroll", flow = "column", fill = "both", padding = { 14, 6 } })
    Menu.add(side, "mod_options", { kind = "scroll", flow = "column", gap = OPTION_GAP, visible = false })
    Menu.buttons(card, { "back", "menu-back" })
    menu.memo.mod_options, menu.memo.mod_rest = nil, nil
    game.list_mods()
end

function pages.mods.on.mods_listed(menu: Entity, mods: any)
    local items, list = {}, menu.screen:find("list").widget
    for index, mod in mods do
        items[index] = { text = mod.title, detail = status_of(mod), on = mod.on }
    end
    menu.memo.mods, list.items, list.message = mods, items, "menu-no-mods"
    menu.screen:find("mod").widget.visible, list.fill = #mods > 0, if #mods > 0 then "none" else "width"
    if #mods > 0 then
        show(menu, math.min(list.selected, #mods))
    else
        ui.focus(menu.screen:find("back"))
    end
end

function pages.mods.on.packs_changed()
    game.list_mods()
end

function pages.mods.on.changed(menu: Entity, data: any, widget: Entity)
    if data.name ~= "list" then
        Rows.change(data, widget)
        -- A rule that reads the option may fail with it, or no longer.
        game.list_mods()
    elseif widget.widget.hovered then
        menu.memo.mod_rest = REST_TICKS
    else
        show(menu, data.value)
    end
end

function pages.mods.update(menu: Entity)
    local rest = menu.memo.mod_rest
    local list = rest and menu.screen:find("list").widget
    if not list then
        return
    elseif not list.hovered then
        list.selected, menu.memo.mod_rest = menu.memo.mod_row, nil
    elseif rest > 0 then
        menu.memo.mod_rest = rest - 1
    else
        show(menu, math.min(list.selected, #menu.memo.mods))
    end
end

function pages.mods.on.chosen(menu: Entity, row: any)
    local mod = menu.memo.mods[row.value]
    show(menu, row.value)
    settings.change({ mods = { [mod.name] = not mod.on } })
    game.list_mods()
end

return pages
