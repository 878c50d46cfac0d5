--!strict
-- Tells whose an entity is, for the scripts that read a player's input.
local PlayerNumber = {}

-- The `player` field of the nearest entity at or above this one that has a player's number there, or else 1.
function PlayerNumber.of(entity: Entity): number
    local above: Entity? = entity
    while above do
        local player = above.player
        if type(player) == "number" and player >= 1 then
            return player
        end
        above = above.parent
    end
    return 1
end

-- Shows a camera to that player alone. With 0, the camera stays as it is.
function PlayerNumber.claim(eye: Entity, player: number)
    if player >= 1 and eye.camera.player ~= player then
        eye.camera.player = player
    end
end

return PlayerNumber
