--!strict
-- State goes in fields, which survive edits, saves and rewinding. `self` is the entity.
local Spinner: Behaviour = { fields = { speed = 45 } }

function Spinner:update(dt: number)
    self.rotation += vector.create(0, self.speed * dt, 0)
end

return Spinner
