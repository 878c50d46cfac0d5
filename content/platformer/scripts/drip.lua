--!strict
-- A drop that swells under the roof, falls, and starts again. Water is bad for a candle.
local GRAVITY = 22 -- m/s²

local Drip: Behaviour = { fields = { swell_time = 1.2 } } -- seconds

function Drip:update(dt: number)
    local level = world.find("level") :: Entity
    local roof: vector = self.world_position
    self.sprite.clip, self.trigger.enabled = "swell", false
    wait(self.swell_time)

    self.sprite.clip, self.trigger.enabled = "drop", true
    local speed = 0
    repeat
        speed += GRAVITY * dt
        self.position -= vector.create(0, speed * dt, 0)
        wait()
        local tile = tilemaps.tile_at(level, self.world_position, "main")
    until tile == "#" or tile == "="

    particles.create("spray", { position = self.world_position + vector.create(0, 0.2, 0) })
    audio.play("sounds/drip", { position = self.world_position, near = 13, range = 18 })
    self:teleport(roof)
end

function Drip:on_enter(hero: Entity)
    hero:go_out()
end

return Drip
