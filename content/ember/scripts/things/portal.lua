--!strict
-- Takes the party to the entity `arrival` of a scene. With a `flag`, it is dark until the story sets that.
local Story = require("story")

local Portal: Behaviour = { fields = { scene = "village", arrival = "start", flag = "" } }

function Portal:start()
    if self.flag ~= "" then
        wait(Story.reached(self.flag))
        self.usable.enabled, self.mesh.visible, self.emitter.emitting, self.light.power = true, true, true, 1
    end
end

function Portal:on_signal(name: string)
    if name == "used" then
        local main = game.pack("ember") :: Entity
        main:travel(self.scene, self.arrival)
    end
end

return Portal
