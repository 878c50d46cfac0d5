--!strict
-- Creeps along, and turns round at a wall, a drop or thorns.
local Snail: Behaviour = { fields = { speed = 1.2, heading = -1 } }

function Snail:update(dt: number)
    local level = world.find("level") :: Entity
    local nose: vector = self.world_position + vector.create(self.heading * 0.6, 0, 0)
    local ahead = tilemaps.tile_at(level, nose, "main")
    local below = tilemaps.tile_at(level, nose - vector.create(0, 1, 0), "main")
    if ahead == "#" or ahead == "^" or below ~= "#" then
        self.heading = -self.heading
    end
    self.position += vector.create(self.heading * self.speed * dt, 0, 0)
    self.sprite.flip_x = self.heading < 0
end

return Snail
