--!strict
-- The game's own entity, which outlives scenes: it keeps the pause menu.
local Main: Behaviour = { fields = { ended = false } }

local ACTIONS = { "move_forward", "move_back", "strafe_left", "strafe_right", "jump", "run", "fire", "use", "aim" }

function Main:start()
    world.spawn({ prefab = "pause_menu", behaviours = { pause_menu = { actions = ACTIONS } } })
end

return Main
