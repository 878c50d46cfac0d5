--!strict
-- Flies in an arc to a lamp, which it lights, or else to a place, where it fizzles.
local Spark: Behaviour = {
    fields = {
        lamp = field.entity,
        destination = vector.zero,
        speed = 14, -- m/s
        loft = 0.16, -- the arc's height, as a share of its length
    },
}

function Spark:start()
    local lamp: Entity? = self.lamp
    local from = self.position
    local way: vector = (if lamp then lamp.flame.world_position else self.destination) - from
    local length = vector.magnitude(way)
    local steps = math.ceil((0.15 + length / self.speed) / game.dt)
    for step = 1, steps do
        local share = step / steps
        self.position = from + way * share + vector.create(0, 4 * share * (1 - share) * length * self.loft, 0)
        wait()
    end

    if lamp then
        lamp:kindle()
    else
        particles.create("sparks", { position = self.position + vector.create(0, 0.1, 0), count = 25 })
        audio.play("sounds/fizzle", { position = self.position })
    end
    self:despawn()
end

return Spark
