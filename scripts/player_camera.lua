--!strict
-- The player's head: a child of the player, which tilts, and holds a camera on a `camera_arm` in first or third person.
local PlayerNumber = require("player_number")

local PlayerCamera: Behaviour = {
    order = 100, -- after the player has moved
    fields = {
        first_person = false, -- at eye height, with the model hidden
        pitch = -10, -- degrees up
        lowest_pitch = -75, -- degrees
        highest_pitch = 80, -- degrees
        tilt_speed = 120, -- degrees a second, by keys or a stick
        eye_height = 1.6, -- metres
        crouch_response = 14, -- how fast the eye follows the player down and up, per second
        shoulder = 0, -- metres to the right that the view is in third person, where there is room
        bob_height = 0.02, -- metres up, and as many down, once a walk cycle in first person
        bob_settling = 10, -- how fast the bob dies away once the player stops, per second
        fade_recovery = 0.48, -- opacity a second that the player regains once the camera has room
        eye = field.entity, -- the camera

        -- Kept up by this script.
        bob = 0,
        drop = 0, -- metres below `eye_height`, in a crouch
        stride = 0, -- walk cycles
        hides_figure = false,
    },
}

-- Metres kept between a leaning head and a wall.
local HEAD_ROOM = 0.3
-- With several players, a camera that is nearer than so many metres does not show its own figure.
local NEAR_FIGURE = 1

function PlayerCamera:update(dt: number)
    local controls = input.player(PlayerNumber.of(self))
    local player, eye = self.parent, self.eye
    assert(player and eye, "player_camera goes on a child of the player, and its `eye` names a camera below it")
    if controls.pressed("first_person") or controls.pressed("third_person") then
        self.first_person = controls.pressed("first_person")
    end

    local by_mouse = if controls.captured then controls.look.y else 0
    local look_scale: number = player.look_scale or 1
    local tilt = (by_mouse + controls.axis("look_down", "look_up") * self.tilt_speed * dt) * look_scale
    self.pitch = math.clamp(self.pitch + tilt, self.lowest_pitch, self.highest_pitch)
    self.rotation = vector.create(self.pitch, 0, 0)
    self:follow_stride(player, dt)
    local lowered: number = if player.standing_height then player.standing_height - player.character.height else 0
    self.drop = lowered + (self.drop - lowered) * math.exp(-self.crouch_response * dt)
    self.position = if self.first_person
        then vector.create(0, self.eye_height - self.drop + self.bob, 0)
        else vector.create(self:lean(player), self.eye_height - self.drop, 0)

    PlayerNumber.claim(eye, PlayerNumber.of(self))
    eye.camera.pitch_range = { self.lowest_pitch, self.highest_pitch }
    eye.camera.steady_turn = player.steady_turn or 0
    -- The renderer turns the view ahead of the tick at full scale, which would overshoot a scaled turn.
    local ahead = controls.captured and look_scale == 1
    local clear = eye:swing(dt, { ignore = player, folded = self.first_person, by_mouse = ahead })

    local mesh = (player.figure or player).mesh
    if mesh then
        local is_alone = #game.players == 1
        mesh.visible = not (self.first_person and is_alone)
        mesh.opacity = math.min(if is_alone then clear else 1, mesh.opacity + self.fade_recovery * dt)
        self:hide_figure(
            player.figure or player,
            not is_alone and (self.first_person or clear * eye.distance < NEAR_FIGURE)
        )
    end
end

-- Other players must go on seeing it, so it is left out of this camera's view alone.
function PlayerCamera:hide_figure(figure: Entity, is_hidden: boolean)
    if is_hidden == self.hides_figure then
        return
    end
    local tag, tags = `figure of player {PlayerNumber.of(self)}`, {}
    for _, other in self.eye.camera.hides do
        if other ~= tag then
            table.insert(tags, other)
        end
    end
    if is_hidden then
        figure:add_tag(tag)
        table.insert(tags, tag)
    end
    self.eye.camera.hides, self.hides_figure = tags, is_hidden
end

-- How much of `shoulder` is clear.
function PlayerCamera:lean(player: Entity): number
    if self.shoulder == 0 then
        return 0
    end
    local neck = player.world_position + vector.create(0, self.eye_height - self.drop, 0)
    local hit = physics.sphere_cast(neck, neck + player.right * self.shoulder, HEAD_ROOM, { ignore = player })
    return if hit then hit.distance * math.sign(self.shoulder) else self.shoulder
end

function PlayerCamera:follow_stride(player: Entity, dt: number)
    local animation, character = (player.figure or player).animation, player.character
    local is_walking = animation and animation.clip == player.walk_clip and animation.clip ~= ""
    if is_walking and character and character.grounded then
        self.stride = (self.stride + math.abs(animation.speed) * dt) % 1
        self.bob = self.bob_height * math.sin(self.stride * 2 * math.pi)
    else
        self.stride = 0
        self.bob *= math.exp(-self.bob_settling * dt)
    end
end

return PlayerCamera
