--!strict
-- Flies a camera through everything, turning as the mouse drags. See prefabs/free_camera.toml.
local PlayerNumber = require("player_number")

local FreeCamera: Behaviour = {
    fields = {
        player = 0, -- who turns it and sees through it; with 0, player 1 turns it and all see through it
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
    local controls = input.player(PlayerNumber.of(self))
    local by_mouse = controls.captured or controls.held("drag")
    local steady = controls.vector("look_right", "look_left", "look_down", "look_up") * self.stick_speed * dt
    local turn = steady + (if by_mouse then controls.look else vector.zero)
    local pitch = math.clamp(self.rotation.x + turn.y, -self.steepest_pitch, self.steepest_pitch)
    self.rotation = vector.create(pitch, (self.rotation.y + turn.x + 180) % 360 - 180, 0)
    if self.camera then
        PlayerNumber.claim(self, self.player)
        self.camera.mouse_look, self.camera.steady_turn = by_mouse, steady.x
        self.camera.pitch_range = { -self.steepest_pitch, self.steepest_pitch }
    end

    local steer = controls.vector("move_left", "move_right", "move_back", "move_forward")
    local way = self.right * steer.x + self.forward * steer.y + vector.create(0, controls.axis("fly_down", "fly_up"), 0)
    local speed = self.speed * (if controls.held("run") then self.run_factor else 1)
    self.flying += (way * speed - self.flying) * (1 - math.exp(-self.response * dt))
    self.world_position += self.flying * dt
end

return FreeCamera
