--!strict
-- Puts the hero out, unless the hero comes down on top of it. Another behaviour moves it.
local Enemy: Behaviour = { fields = { rebound = 2.2 } } -- metres

function Enemy:on_enter(hero: Entity)
    local is_from_above = hero.velocity.y < 0 and hero.world_position.y > self.world_position.y - 0.35
    if is_from_above then
        hero:launch(self.rebound)
        audio.play("sounds/stomp")
        particles.create("puff", { position = self.world_position, count = 10 })
        self:despawn()
    else
        hero:go_out()
    end
end

return Enemy
