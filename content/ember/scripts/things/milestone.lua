--!strict
-- Sets a flag of the story when a hero enters its trigger, and becomes the checkpoint.
local Party = require("party")
local Story = require("story")

local Milestone: Behaviour = { fields = { flag = "" } }

function Milestone:on_enter()
    Story.set(self.flag)
    Party.checkpoint = self.position
end

return Milestone
