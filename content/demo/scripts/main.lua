--!strict
-- The game's own entity, which outlives scenes.
local Main: Behaviour = { fields = {} }

function Main:start()
    world.spawn("pause_menu")
end

return Main
