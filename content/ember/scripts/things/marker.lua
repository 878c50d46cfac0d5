--!strict
-- Hovers over where one of the goals leads. Each goal has a marker, by its `number`.
local Party = require("party")
local Quests = require("quests")

local Marker: Behaviour = { fields = { number = 1, target = field.entity } }

function Marker:start()
    self:every(0.5, "choose")
end

function Marker:choose()
    local goal = Quests.goals()[self.number]
    self.target = nil
    for _, name in goal and goal.marks or {} do
        self.target = self.target or world.find(name)
    end
    self.mesh.visible = self.target ~= nil and #Party.heroes() > 0
end

function Marker:update()
    if self.target and self.target.alive then
        local height = 2.7 * self.target.scale.y + 0.12 * math.sin(game.time * 3)
        self.position = self.target.world_position + vector.create(0, height, 0)
        self.rotation = vector.create(0, game.time * 90, 0)
    end
end

return Marker
