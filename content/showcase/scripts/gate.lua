--!strict
-- Moves its `leaf` out of the way once the lamps of its goal are lit.
local goals = require("goals")

local Gate: Behaviour = {
    fields = {
        goal = "",
        leaf = field.entity,
        open_position = vector.zero, -- the leaf's
        open_rotation = vector.zero,
        seconds = 2.2,
        tally = field.entity, -- where a light for each lamp goes, if anywhere
        is_open = false,
    },
}

local TALLY_SPACING = 0.6

function Gate:start()
    repeat
        self:show_progress()
        wait("kindled")
    until goals.is_met(self.goal)
    self:show_progress()

    self.is_open = true
    self:play_sound("sounds/gate", { near = 15, range = 80 })
    self.leaf:tween("position", self.open_position, self.seconds, "sine_in_out")
    self.leaf:tween("rotation", self.open_rotation, self.seconds, "sine_in_out")
end

function Gate:show_progress()
    if not self.tally then
        return
    end
    local lit, all = goals.progress(self.goal)
    for index = 1, all do
        local place = vector.create((index - (all + 1) / 2) * TALLY_SPACING, 0, 0)
        local light = self.tally.children[index]
            or world.spawn({ prefab = "tally_light", parent = self.tally, position = place })
        if index <= lit then
            light.mesh.color, light.mesh.glow = "#ffb050", 4
        end
    end
end

return Gate
