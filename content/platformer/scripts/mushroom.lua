--!strict
-- A spring.
local Mushroom: Behaviour = { fields = { height = 6.2 } } -- metres

function Mushroom:on_enter(hero: Entity)
    hero:launch(self.height)
    sprites.play(self, "boing")
    audio.play("sounds/bounce")
end

return Mushroom
