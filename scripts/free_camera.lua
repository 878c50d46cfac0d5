--!strict
-- Flies a camera through everything, turning as the mouse drags. See prefabs/free_camera.toml.
local FreeCamera: Behaviour = {
    fields = {
        speed = 6, -- m/s
        run_factor = 4, -- what running multiplies `speed` by
        response = 12, -- how fast it gets up to speed, per second
        stick_speed = 150, -- degrees a second
        steepest_pitch = 89, -- degrees up or down

        -- Kept up by this script.
        flying = vector.zero, -- m/s
    },
}

function FreeCamera:update(dt: number)
    local by_mouse = input.captured or input.held("drag")
    local steady = input.vector("look_right", "look_left", "look_down", "look_up") * self.stick_speed * dt
    local turn = steady + (if by_mouse then input.look else vector.zero)
    local pitch = math.clamp(self.rotation.x + turn.y, -self.steepest_pitch, self.steepest_pitch)
    self.rotation = vector.create(pitch, (self.rotation.y + turn.x + 180) % 360 - 180, 0)
    if self.camera then
        self.camera.mouse_look, self.camera.steady_turn = by_mouse, steady.x
        self.camera.pitch_range = { -self.steepest_pitch, self.steepest_pitch }
    end

    local steer = input.vector("move_left", "move_right", "move_back", "move_forward")
    local way = self.right * steer.x + self.forward * steer.y + vector.create(0, input.axis("fly_down", "fly_up"), 0)
    local speed = self.speed * (if input.held("run") then self.run_factor else 1)
    self.flying += (way * speed - self.flying) * (1 - math.exp(-self.response * dt))
    self.world_position += self.flying * dt
end

return FreeCamera
