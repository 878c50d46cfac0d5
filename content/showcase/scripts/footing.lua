--!strict
-- What is under the hero's feet. Ice is slippery and rubber throws them up; the sea, or a shock, sends them back.
local Footing: Behaviour = {
    fields = {
        grip = 50, -- the player's `acceleration`, in m/s²
        grip_on_ice = 11,
        bounce_height = 4.5, -- metres
        lowest = -1.7, -- the height at which the sea has them
        haven = field.entity, -- the last checkpoint
    },
}

function Footing:update()
    local ground: Entity? = self.character.ground
    local material = if ground and ground.alive and ground.body then ground.body.material else nil
    self.acceleration = if material == "ice" then self.grip_on_ice else self.grip
    if material == "rubber" then
        self.character.velocity = vector.create(0, math.sqrt(-2 * physics.gravity.y * self.bounce_height), 0)
        self:play_sound("sounds/boing", { pitch = 0.7 })
    end
    if self.position.y < self.lowest then
        particles.create("splash", { position = self.position, count = 150, scale = 4 })
        audio.play("sounds/splash")
        wait(0.35)
        self:go_back("#02030a")
    end
end

function Footing:on_signal(name: string)
    if name == "shock" then
        audio.play("sounds/zap", { pitch = 0.6 })
        self:go_back("#b0d8ff")
    end
end

function Footing:go_back(flash: string)
    self:teleport(self.haven.world_position)
    self.character.velocity, self.walking = vector.zero, vector.zero
    assert(world.find("film")):flash(flash, 0.8)
end

return Footing
