--!strict
-- A behaviour. `self` is the entity, which the standard pack's `top_down_player` moves.
local Hero: Behaviour = {}

function Hero:update()
    local level = world.find("level") :: Entity
    local camera = render.main_camera()
    if camera and input.pressed("mouse_left") then
        local clicked = camera:screen_ray(input.pointer).origin
        self:walk_to(vector.create(clicked.x, clicked.y, self.world_position.z))
    end
    local ahead = self:middle() + self.facing * 0.7
    if input.pressed("use") and tilemaps.tile_at(level, ahead, "main") == "#" then
        tilemaps.set_tile(level, ahead, nil, "main")
    end
end

return Hero
