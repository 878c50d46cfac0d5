--!strict
-- Fills in a copy of prefabs/card.toml.
local card = {}

function card.write(root: Entity, heading: string, line: string)
    assert(root:find("heading")).widget.text = heading
    assert(root:find("line")).widget.text = line
    root:tween("widget.opacity", 1, 0.8, "sine_out")
end

function card.button(root: Entity, name: string, text: string): Entity
    local look = { kind = "button", text = text, size = { 180, 46 }, radius = 23, color = "#0a1020c0" }
    return world.spawn({ name = name, parent = root:find("buttons"), widget = look })
end

function card.has(root: Entity, button: Entity?): boolean
    return button ~= nil and button.parent == root:find("buttons")
end

return card
