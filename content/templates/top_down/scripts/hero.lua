--!strict
local TINTS = { "#ffffff", "#8fd0ff", "#ff9fc0", "#a8f090" } -- one for each player

-- A behaviour. `self` is the entity, which the standard pack's `top_down_player` moves.
local Hero: Behaviour = {}

function Hero:start()
    self.sprite.color = TINTS[self.player] or TINTS[1]
end

function Hero:update()
    local level = world.find("level") :: Entity
    local controls, camera = input.player(self.player), render.main_camera(self.player)
    if camera and controls.pressed("mouse_left") then
        local clicked = camera:screen_ray(controls.pointer).origin
        self:walk_to(vector.create(clicked.x, clicked.y, self.world_position.z))
    end
    local ahead = self:middle() + self.facing * 0.7
    if controls.pressed("use") and tilemaps.tile_at(level, ahead, "main") == "#" then
        tilemaps.set_tile(level, ahead, nil, "main")
    end
end

return Hero
