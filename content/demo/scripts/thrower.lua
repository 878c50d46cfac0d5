--!strict
-- Throws an ember the way its entity faces.
local Thrower: Behaviour = { fields = { throw_speed = 10, loft = 3.5 } }

function Thrower:update()
    if input.pressed("use") or input.pressed("fire") then
        local forward: vector = self.forward
        local ember = world.spawn({ prefab = "ember", position = self:to_world(vector.create(0.2, 1.3, -0.6)) })
        ember.body.velocity = forward * self.throw_speed + vector.create(0, self.loft, 0)
        -- A task: `update` rests until it is over, so this is the time between throws.
        wait(0.2)
    end
end

return Thrower
