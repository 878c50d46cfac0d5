-- `tools/lint-lua` wants Luau's analyser to find each mistake here, though nothing is annotated.
local fuel = require("fuel")

local Lamp = { fields = { speed = 1 } }

function Lamp:kindle()
    self.light.brightness = fuel.left()
end

function Lamp:update(dt)
    self.speed += dt
    self.light.brigthness = 2 -- wrong
    self.light.range = "far" -- wrong
    self.sped = 2 -- wrong
    self.speed = "fast" -- wrong
    self:kindel() -- wrong
    fuel.letf() -- wrong
    input.player(2).hedl("jump") -- wrong
end

return Lamp
