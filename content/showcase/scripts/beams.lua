--!strict
-- The lighthouse's two beams, which are its children.
local Beams: Behaviour = { fields = { speed = 22, brightness = 5, halo = 22 } }

function Beams:update(dt: number)
    self.rotation = vector.create(0, (self.rotation.y + self.speed * dt) % 360, 0)
end

function Beams:shine(is_on: boolean)
    self.light.brightness = if is_on then self.brightness else 0
    self.light.corona_size = if is_on then self.halo else 0
    for _, beam in self.children do
        beam.mesh.visible = is_on
    end
end

return Beams
