--!strict
-- Wears its bell again once the quest is done.
local Story = require("story")

local Sheep: Behaviour = {}

function Sheep:start()
    wait(Story.reached("bells_returned"))
    self:set_part("bell", { visible = true })
end

return Sheep
