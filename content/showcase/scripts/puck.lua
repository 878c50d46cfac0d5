--!strict
-- Slides and bounces by its materials alone. Soon after it strikes anything but ice or rubber, it breaks.
local Puck: Behaviour = { fields = { lifetime = 8 } }

function Puck:start()
    self:after(self.lifetime, "shatter")
end

function Puck:on_contact(_other: Entity, contact: Contact)
    if contact.other_material == "rubber" then
        self:play_sound("sounds/boing", { near = 8 })
    elseif contact.other_material ~= "ice" then
        self:play_sound("sounds/knock", { near = 8 })
        self:after(0.35, "shatter")
    end
end

function Puck:shatter()
    particles.create("shards", { position = self.position })
    audio.play("sounds/shatter", { position = self.position, near = 6 })
    signal.send("puck_gone")
    self:despawn()
end

return Puck
