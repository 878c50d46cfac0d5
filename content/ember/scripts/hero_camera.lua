--!strict
-- Follows a hero from the south, at the distance that the scene's `place` gives, and comes closer for a talk.
local HeroCamera: Behaviour = { fields = { hero = field.entity, focus = vector.zero, zoom = 1, tremor = 0 } }

function HeroCamera:start()
    self:snap()
end

function HeroCamera:snap()
    self.focus = self.hero.position
    self:teleport(self.focus + world.scene.place.view)
end

function HeroCamera:shake(metres: number)
    self.tremor = if settings.option("screen_shake") then metres else 0
end

function HeroCamera:late_update(dt: number)
    local is_close = self.hero:is_in("dialogue") or self.hero:is_in("name_card")
    self.zoom = math.lerp(self.zoom, if is_close then 0.55 else 1, 3 * dt)
    self.focus = vector.lerp(self.focus, self.hero.position, 7 * dt)
    self.tremor = math.max(self.tremor - dt, 0)
    local jolt = vector.create(math.sin(game.time * 70), math.cos(game.time * 55), 0) * self.tremor
    local middle = self.focus + vector.create(0, 0.6 - (1 - self.zoom) * 2, 0) + jolt
    self.position = middle + world.scene.place.view * self.zoom
    self:look_at(middle)
end

return HeroCamera
