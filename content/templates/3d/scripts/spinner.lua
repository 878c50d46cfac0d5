--!strict
-- A behaviour. `self` is the entity, which has its own copy of each field. Scenes and prefabs can set those.
local Spinner: Behaviour = { fields = { speed = 45 } } -- degrees a second

function Spinner:update(dt: number)
    self.rotation += vector.create(0, self.speed * dt, 0)
    -- Try this too, while the game runs:
    -- self.scale = vector.one * (1 + 0.3 * math.sin(game.time * 4))
end

return Spinner
