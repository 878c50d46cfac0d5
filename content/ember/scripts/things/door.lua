--!strict
-- The king's door, which sinks into the floor for the two seals.
local Party = require("party")
local Story = require("story")

local Door: Behaviour = {}

function Door:on_signal(name: string)
    local usable = self.usable
    if name ~= "used" or not usable.enabled then
        return
    elseif not (Party.stash:has("sun_seal") and Party.stash:has("moon_seal")) then
        Party.tell("notice-sealed")
        return
    end
    usable.enabled = false
    for _, part in { "sun", "moon" } do
        Party.stash:take(`{part}_seal`)
        self:set_part(part, { visible = true })
    end
    Story.set("door_open")
    audio.play("sounds/gate")
    wait(self:tween("position", self.position - vector.create(0, 3.7, 0), 1.6, "quad_in"))
    self:despawn()
end

return Door
