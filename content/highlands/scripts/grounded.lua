--!strict
-- Starts an entity on the ground, wherever on the map it was put.
local Grounded: Behaviour = { fields = { land = field.entity } }

function Grounded:start()
    local at = self.position
    self:teleport(vector.create(at.x, self.land:terrain_height(at) or at.y, at.z))
end

return Grounded
