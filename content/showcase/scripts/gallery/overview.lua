--!strict
-- Tab swaps the player's view for this camera's, from above.
local Overview: Behaviour = {}

function Overview:update()
    if input.pressed("tab") then
        self.camera.active = not self.camera.active
    end
end

return Overview
