--!strict
-- A wall of ice. A flame melts one that is flammable, and one with a `flag` goes when the story sets that.
local Story = require("story")
local effects = require("effects")

local Barrier: Behaviour = { fields = { flag = "" } }

function Barrier:start()
    if self.flag ~= "" then
        wait(Story.reached(self.flag))
        self:take_hit()
    end
end

function Barrier:take_hit()
    effects.sound("shatter", self.position)
    for x = -1.5, 1.5 do
        local place = self:to_world(vector.create(x, 1, 0))
        particles.create("splinters", { position = place, count = 20, scale = 1.4 })
        particles.create("frost", { position = place })
    end
    self:despawn()
end

return Barrier
