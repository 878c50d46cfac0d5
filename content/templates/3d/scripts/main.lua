--!strict
-- The game's own entity, which outlives scenes.
local Main: Behaviour = { fields = {} }

function Main:start()
    local actions = { "move_forward", "move_back", "turn_left", "turn_right", "jump", "run", "use" }
    world.spawn({ prefab = "pause_menu", behaviours = { pause_menu = { actions = actions } } })
end

return Main
