--!strict
-- A circle on the floor that fills, and then hurts the heroes in it. Its scale is its radius.
local Party = require("party")
local effects = require("effects")
local space = require("space")

local Hazard: Behaviour = { fields = { damage = 20, seconds = 0.9 } }

function Hazard:start()
    local radius, spikes = self.scale.x, self:get_child("spikes")
    wait(self:get_child("fill"):tween("scale", vector.one, self.seconds))
    for _, hero in Party.standing() do
        local distance = space.distance(hero.position, self.position)
        if distance < radius then
            hero:take_hit(self.damage, self.position)
        elseif distance < radius + 5 then
            hero.view:shake(0.12)
        end
    end
    effects.sound("slam", self.position)
    particles.create("shockwave", { position = self.position + vector.create(0, 0.2, 0), size = radius * 2.6 })
    particles.create("splinters", { position = self.position, scale = 1.5 })
    self.mesh.visible, self:get_child("fill").mesh.visible, spikes.mesh.visible = false, false, true
    wait(spikes:tween("scale", vector.create(0.8, 1 / radius, 0.8), 0.1, "back_out"))
    wait(0.25)
    wait(spikes:tween("scale", vector.create(0.8, 0.01, 0.8), 0.25, "quad_in"))
    self:despawn()
end

return Hazard
