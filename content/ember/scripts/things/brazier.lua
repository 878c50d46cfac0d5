--!strict
-- Burns for a while when a flame strikes it. Once all that have its `flag` burn together, they set it and stay lit.
local Party = require("party")
local Story = require("story")
local effects = require("effects")

local Brazier: Behaviour = { fields = { flag = "", seconds = 15, is_lit = false } }

function Brazier:set_lit(is_lit: boolean)
    local fire = self:get_child("fire")
    self.is_lit, self.usable.enabled, fire.emitter.emitting, fire.scripted_light.on = is_lit, not is_lit, is_lit, is_lit
    if is_lit then
        self:remove_tag("flammable")
    else
        self:add_tag("flammable")
    end
end

function Brazier:take_hit()
    self:set_lit(true)
    effects.sound("flame", self.position)
    local lit, all = 0, 0
    for _, brazier in world.query("things/brazier") do
        if brazier.flag == self.flag then
            lit, all = lit + (if brazier.is_lit then 1 else 0), all + 1
        end
    end
    Party.tell("notice-braziers", { count = lit, all = all })
    if lit == all then
        Story.set(self.flag)
        audio.play("sounds/quest")
    end
    wait(self.seconds)
    self:set_lit(Story.has(self.flag))
end

return Brazier
