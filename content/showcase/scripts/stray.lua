--!strict
-- A brazier's fire that the storm has blown loose. It runs a figure of eight until the hero catches it.
local Stray: Behaviour = {
    fields = {
        home = field.entity, -- the lamp that it goes back to
        span = vector.create(8, 0, 4), -- metres that it goes to either side
        period = 9, -- seconds a lap
        hover = 1.2, -- metres above the ground

        -- Kept up by this script.
        centre = vector.zero,
    },
}

local ABOVE = vector.create(0, 6, 0)
-- While the hero is more metres away than this, it rests.
local UNSEEN_FROM = 50

function Stray:start()
    self.centre = self.position
end

function Stray:update()
    if vector.magnitude(assert(world.find("hero")).position - self.centre) > UNSEEN_FROM then
        wait(0.5)
        return
    end
    local angle = 2 * math.pi * game.time / self.period
    local place: vector = self.centre + vector.create(math.sin(angle), 0, math.sin(2 * angle)) * self.span
    local ground = physics.raycast(place + ABOVE, place - ABOVE, { layers = { "turf" } })
    local hop = 0.3 * math.abs(math.sin(angle * 9))
    self.position = (if ground then ground.point else place) + vector.create(0, self.hover + hop, 0)
end

function Stray:on_enter(_hero: Entity)
    particles.create("magic", { position = self.position, color = "#ffc060" })
    audio.play("sounds/chime")
    world.spawn({ prefab = "spark", position = self.position, behaviours = { spark = { lamp = self.home } } })
    self:despawn()
end

return Stray
