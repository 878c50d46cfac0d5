--!strict
-- The parts that menus are built of, in one look. Each is spawned below a parent, and returned.
local theme = require("menu_theme")

local Menu = {}

-- Over the game's own widgets, whose order is 0 unless they say.
local FRONT = 1000

-- Any widget, from a table of its keys. Here and below, a text that is the key of a message is translated.
function Menu.add(parent: Entity, name: string, widget: any): Entity
    if widget.text and widget.kind ~= "field" and ui.has_message(widget.text) then
        widget = table.clone(widget)
        widget.message, widget.text = widget.text, nil
    end
    return world.spawn({ name = name, parent = parent, widget = widget })
end

-- Dims the game and puts a titled card in the middle. Returns the whole, and the card to fill.
function Menu.screen(owner: Entity, title: string, width: number): (Entity, Entity)
    local screen = Menu.add(owner, "screen", {
        menu = true,
        style = "menu",
        fill = "both",
        order = FRONT,
        radius = 0,
        color = theme.veil,
        accent = theme.accent,
        font = theme.font,
    })
    local card = Menu.add(screen, "card", {
        style = "card",
        anchor = "center",
        size = { width, 0 },
        flow = "column",
        padding = { 32, 28 },
        radius = 16,
        shadow = 48,
        color = theme.card,
        border = theme.edge,
    })
    local heading = Menu.add(card, "heading", { flow = "column", gap = 6, size = { 0, 68 } })
    Menu.add(heading, "title", { text = title, text_size = 36 })
    Menu.add(heading, "rule", { size = { 56, 3 }, color = theme.accent })
    return screen, card
end

-- A button, whose "clicked" signal has this name.
function Menu.button(parent: Entity, name: string, text: string): Entity
    return Menu.add(parent, name, { kind = "button", text = text, fill = "width" })
end

-- Buttons side by side, each given as { name, text }.
function Menu.buttons(parent: Entity, ...: { string }): Entity
    local row = Menu.add(parent, "buttons", { flow = "row", padding = { 0, 6 }, offset = { 0, 6 } })
    for _, button in { ... } do
        Menu.button(row, button[1], button[2])
    end
    return row
end

-- Small, faint text, with room for this many lines whatever it says, or with 0 for those that it needs.
function Menu.note(parent: Entity, text: string, lines: number): Entity
    local size = { 0, if lines > 0 then lines * 22.5 + 8 else 0 }
    return Menu.add(
        parent,
        "note",
        { text = text, text_size = 18, text_color = theme.faint, size = size, padding = { 2, 4 } }
    )
end

-- A message at the foot of the window, in front of any menu.
function Menu.notice(owner: Entity, text: string): Entity
    return Menu.add(owner, "notice", {
        style = "notice",
        blocks_pointer = false,
        text = text,
        font = theme.font,
        anchor = "bottom",
        offset = { 0, -24 },
        order = FRONT + 1,
        padding = { 24, 10 },
        radius = 24,
        shadow = 16,
        color = theme.card,
        border = theme.edge,
    })
end

-- "left_shift" becomes "Left shift".
function Menu.words(name: string): string
    return string.upper(string.sub(name, 1, 1)) .. string.gsub(string.sub(name, 2), "_", " ")
end

-- The message with a prefix and a name for its key, such as `action-jump`, or else the name in words.
function Menu.name(prefix: string, name: string, player: number?): string
    local key = `{prefix}-{name}`
    return if ui.has_message(key) then ui.player(player or 1).translate(key) else Menu.words(name)
end

-- A slot's name as it reads within a sentence.
function Menu.slot(slot: string): string
    local number = tonumber(string.match(slot, "^slot (%d%d?%d?)$") or "")
    return if number then ui.translate("menu-slot", { number = number }) else slot
end

return Menu
