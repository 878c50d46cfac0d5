--!strict
-- Goes with the standard `lens`. At the eye it steadies its owner's aim, and fires flares at lamps however far off.
local Spyglass: Behaviour = {
    fields = {
        owner = field.entity,
        steadiness = 0.3, -- the owner's `look_scale` while it is raised
        tolerance = 1.6, -- degrees by which a flare may be aimed amiss
        range = 160, -- metres

        -- Kept up by this script: the lamp in the sights.
        sighted = field.entity,
    },
}

function Spyglass:update()
    local owner = self.owner
    local head = owner:find("head")
    if self.raised ~= owner.is_aiming then
        owner.is_aiming, head.first_person = self.raised, self.raised
        owner.look_scale = if self.raised then self.steadiness else 1
    end
    if not self.raised then
        return
    end

    self.sighted = self:lamp_along(head.world_position, head.forward)
    local sights = self:get_child("sights").mesh
    sights.color, sights.glow = if self.sighted then "#ffb040" else "#a0b0d0", if self.sighted then 3 else 0
    if input.pressed("fire") then
        self:shoot(head.world_position, head.forward)
    end
end

function Spyglass:lamp_along(eye: vector, direction: vector): Entity?
    for _, lamp in world.query("lamp") do
        local amiss = math.deg(vector.angle(lamp.flame.world_position - eye, direction))
        if not lamp.lit and lamp.takes_flares and amiss < self.tolerance and self.owner:sees(lamp, eye) then
            return lamp
        end
    end
    return nil
end

function Spyglass:shoot(eye: vector, direction: vector)
    local far = eye + direction * self.range
    local hit = physics.raycast(eye, far, { ignore = self.owner })
    local spark = { lamp = self.sighted, destination = if hit then hit.point else far }
    world.spawn({
        prefab = "flare",
        position = eye + direction * 2 - vector.create(0, 0.6, 0),
        behaviours = { spark = spark },
    })
    audio.play("sounds/flare")
end

function Spyglass:on_signal(name: string)
    if name == "hero_held" then
        self:despawn()
    end
end

return Spyglass
