--!strict
-- What is under the hero's feet: ice is slippery, and from the sea the way is back to the last checkpoint.
local Footing: Behaviour = {
    fields = {
        grip = 50, -- the player's `acceleration`, in m/s²
        grip_on_ice = 11,
        lowest = -1.7, -- the height at which the sea has them
        haven = field.entity, -- set by checkpoint.lua
    },
}

function Footing:update()
    local ground: Entity? = self.character.ground
    if ground and ground.alive and ground.body then
        self.acceleration = if ground.body.material == "ice" then self.grip_on_ice else self.grip
    end
    if self.position.y < self.lowest then
        particles.create("splash", { position = self.position, count = 150, scale = 4 })
        audio.play("sounds/splash")
        wait(0.35)
        self:teleport(self.haven.world_position)
        self.character.velocity, self.walking = vector.zero, vector.zero
        assert(world.find("film")):flash("#02030a", 0.8)
    end
end

return Footing
