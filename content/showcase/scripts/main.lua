--!strict
-- The game's own entity, which outlives scenes: it keeps the pause menu.
local Main: Behaviour = { fields = { ended = false } }

local ACTIONS = { "move_forward", "move_back", "strafe_left", "strafe_right", "jump", "run", "fire", "use", "aim" }

function Main:start()
    world.spawn({ prefab = "pause_menu", behaviours = { pause_menu = { actions = ACTIONS } } })
end

-- Version 1.0.0 hid far grass by script, and nothing would show it again.
function Main:migrate(from: string)
    local meadow = world.query("meadow")[1]
    if from == "1.0.0" and meadow then
        for _, clump in world.query("#grass") do
            clump:despawn()
        end
        meadow:sow()
    end
end

return Main
