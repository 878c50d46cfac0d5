--!strict
-- A checkpoint: the hero lights it in passing, and comes back to it.
local Lantern: Behaviour = { fields = {} }

function Lantern:on_enter(hero: Entity)
    hero.checkpoint = self.world_position - vector.create(0, 0.5, 0)

    local glow = self:find("glow") :: Entity
    self.sprite.clip, glow.sprite.visible = "lit", true
    glow.children[1]:tween("light.brightness", 2, 0.5)
    audio.play("sounds/lantern")
    particles.create("twinkle", { position = glow.world_position, count = 16 })
end

return Lantern
