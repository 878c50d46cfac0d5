--!strict
-- The hero's trade: rings the nearest dark lamp ahead, and throws a spark from the lantern to it.
local Lamplighter: Behaviour = {
    fields = {
        lantern = field.entity,
        ring = field.entity,
        throw_distance = 8, -- metres, with no lamp to aim at
        aim_angle = 50, -- degrees to either side within which a lamp is ahead

        -- Kept up by this script, and by spyglass.lua.
        target = field.entity,
        is_free = true,
        is_aiming = false,
    },
}

local CHEST = vector.create(0, 1.4, 0)
local LEVEL = vector.create(1, 0, 1)

function Lamplighter:start()
    -- Looking through all the lamps is not needed in every tick.
    self:every(0.1, "aim")
end

function Lamplighter:update()
    if self.target then
        self.ring:teleport(self.target.flame.world_position)
        self.ring.scale = vector.one * (1 + 0.08 * math.sin(game.time * 6))
    end
    if self.is_free and not self.is_aiming and input.pressed("fire") then
        self:aim()
        self:throw()
    end
end

function Lamplighter:aim()
    self.target = if self.is_free and not self.is_aiming then self:pick_lamp() else nil
    self.ring.sprite.visible = self.target ~= nil
end

function Lamplighter:pick_lamp(): Entity?
    local chest: vector = self.position + CHEST
    local best: Entity?, nearest = nil, math.huge
    for _, lamp in world.query("lamp") do
        if lamp.lit or lamp.reach == 0 then
            continue
        end
        local way: vector = lamp.flame.world_position - chest
        local distance = vector.magnitude(way)
        if distance < math.min(lamp.reach, nearest) and self:faces(way) and self:sees(lamp, chest) then
            best, nearest = lamp, distance
        end
    end
    return best
end

function Lamplighter:faces(way: vector): boolean
    local across = way * LEVEL
    return vector.magnitude(across) < 3 or math.deg(vector.angle(across, self.forward)) < self.aim_angle
end

function Lamplighter:sees(lamp: Entity, from: vector): boolean
    return physics.raycast(from, lamp.flame.world_position, { ignore = { self, lamp } }) == nil
end

function Lamplighter:throw()
    local chest: vector = self.position + CHEST
    local far = self.position + self.forward * self.throw_distance
    local hit = physics.raycast(chest, far, { ignore = self })
    local spark = { lamp = self.target, destination = if hit then hit.point else far }
    world.spawn({ prefab = "spark", position = self.lantern.world_position, behaviours = { spark = spark } })
    self.heading = self.rotation.y
    self:play_sound("sounds/throw", { pitch = 0.9 + math.random() * 0.2 })
end

-- The story holds the hero still for the title screen and the cutscenes.
function Lamplighter:set_free(is_free: boolean)
    local head = self:get_child("head")
    self.is_free, head.eye.camera.active = is_free, is_free
    if is_free then
        self:resume("player")
        head:resume("player_camera")
        self:attach("mouse_capture")
    else
        self:pause("player")
        head:pause("player_camera")
        self:animate(0, false)
        self.figure.mesh.visible, self.figure.mesh.opacity = true, 1
        if self:has_behaviour("mouse_capture") then
            self:detach("mouse_capture")
        end
    end
    signal.send(if is_free then "hero_freed" else "hero_held")
end

function Lamplighter:on_signal(name: string, data: any)
    if name == "picked_up" and data.item == "spyglass" then
        world.spawn({ prefab = "spyglass", behaviours = { spyglass = { owner = self } } })
    end
end

return Lamplighter
