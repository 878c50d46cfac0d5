--!strict
-- The demo's ember, with a burst of magic on top of its sparks.
local Ember: Behaviour, base = extend("ember")

function Ember:on_contact(other: Entity, contact: any)
    base.on_contact(self, other, contact)
    particles.cast("magic", { position = contact.point, count = 40, speed = 2 })
end

return Ember
