--!strict
-- On each scene that is a level.
local Level: Behaviour = { fields = { title = "" } }

function Level:start()
    wait(0.3)
    world.query("hud")[1]:restart("announce", self.title)
end

return Level
