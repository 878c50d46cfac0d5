--!strict
-- Runs on this mod's own entity, in every scene. Its fields are the mod's part of a save.
-- To change one of the game's scripts, make a file of the same name that starts:
--     local Door: Behaviour, base = extend("door")
local Main: Behaviour = { fields = {} }

function Main:start()
    print("the mod is running")
end

return Main
