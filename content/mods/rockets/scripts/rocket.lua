--!strict
-- Flies straight until it meets something or its fuse is out, and bursts.
local Rocket: Behaviour = {
    fields = {
        owner = field.entity,
        velocity = vector.zero,
        fuse = 0.9, -- seconds
        blast_radius = 5, -- metres
        shove = 6, -- m/s
    },
}

function Rocket:update(dt: number)
    local ahead: vector = self.position + self.velocity * dt
    local hit = physics.raycast(self.position, ahead, { ignore = self.owner })
    self.position = if hit then hit.point + hit.normal * 0.3 else ahead
    self.fuse -= dt
    if hit or self.fuse <= 0 then
        self:burst()
    end
end

function Rocket:burst()
    local here = self.position
    particles.create("rocket_burst", { position = here })
    audio.play("sounds/firework", { position = here, near = 15, range = 100 })
    for _, lamp in world.query("lamp") do
        if lamp.takes_flares and vector.magnitude(lamp.flame.world_position - here) < self.blast_radius then
            lamp:kindle()
        end
    end
    for _, thing in physics.overlap({ shape = "sphere", size = vector.one * 2 * self.blast_radius }, here) do
        if thing.body and thing.body.kind == "dynamic" then
            thing:apply_impulse(vector.normalize(thing.world_position - here) * self.shove * thing.body.mass)
        end
    end
    self:despawn()
end

return Rocket
