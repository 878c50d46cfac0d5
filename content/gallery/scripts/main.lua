--!strict
-- Tab swaps the player's view for one from above.

local Gallery: Behaviour = {}

function Gallery:update(_dt: number)
    local above = world.find("above")
    if above and input.pressed("tab") then
        above.camera.active = not above.camera.active
    end
end

return Gallery
