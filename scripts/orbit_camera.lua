--!strict
-- Circles a point, or follows an entity, as the mouse drags. This is the pivot; see prefabs/orbit_camera.toml.
local PlayerNumber = require("player_number")

local OrbitCamera: Behaviour = {
    order = 100, -- after whatever else moves its target late
    fields = {
        player = 0, -- who turns it and sees through it; with 0, player 1 turns it and all see through it
        target = field.entity, -- with none, it stays where it is
        offset = vector.create(0, 1, 0), -- metres from the target
        yaw = 0, -- degrees left
        pitch = -25, -- degrees up
        lowest_pitch = -85, -- degrees
        highest_pitch = 60, -- degrees
        stick_speed = 150, -- degrees a second
        spin = 0, -- degrees a second that it turns by itself
        eye = field.entity, -- the camera
    },
}

function OrbitCamera:late_update(dt: number)
    local controls = input.player(PlayerNumber.of(self))
    local target: Entity? = self.target
    if target and target.alive then
        self.world_position = target.world_position + self.offset
    end

    local by_mouse = controls.captured or controls.held("drag")
    local by_stick = controls.vector("look_right", "look_left", "look_down", "look_up") * self.stick_speed
    local steady = (by_stick + vector.create(self.spin, 0, 0)) * dt
    local turn = steady + (if by_mouse then controls.look else vector.zero)
    self.yaw = (self.yaw + turn.x + 180) % 360 - 180
    self.pitch = math.clamp(self.pitch + turn.y, self.lowest_pitch, self.highest_pitch)
    self.rotation = vector.create(self.pitch, self.yaw, 0)

    local eye = assert(self.eye, "orbit_camera needs an `eye`: a camera below it that has a camera_arm")
    PlayerNumber.claim(eye, self.player)
    eye.camera.pitch_range = { self.lowest_pitch, self.highest_pitch }
    eye.camera.steady_turn = steady.x
    eye:swing(dt, { ignore = target, by_mouse = by_mouse })
end

return OrbitCamera
