--!strict
-- A behaviour. `self` is the entity, and its state goes in fields, which survive edits, saves and rewinding.
local Spinner: Behaviour = { fields = { speed = 45 } } -- degrees a second

function Spinner:update(dt: number)
    self.rotation += vector.create(0, self.speed * dt, 0)
    -- Try this too, while the game runs:
    -- self.scale = vector.one * (1 + 0.3 * math.sin(game.time * 4))
end

return Spinner
