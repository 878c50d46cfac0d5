--!strict
-- Turns the lighthouse's beams, which are its mesh, and switches them.
local Beams: Behaviour = { fields = { speed = 20, brightness = 5, halo = 26 } }

function Beams:update(dt: number)
    self.rotation = vector.create(0, (self.rotation.y + self.speed * dt) % 360, 0)
end

function Beams:shine(is_on: boolean)
    self.mesh.visible = is_on
    self.light.brightness = if is_on then self.brightness else 0
    self.light.corona_size = if is_on then self.halo else 0
end

return Beams
