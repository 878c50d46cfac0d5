--!strict
-- Walks, runs, turns, crouches and jumps a `character`, with its animation and footsteps. See prefabs/player.toml.
local Player: Behaviour = {
    fields = {
        player = 1, -- who steers it, and sees through the camera below it
        speed = 4, -- m/s
        run_factor = 2, -- what running multiplies `speed` by
        acceleration = 50, -- m/s², on the ground
        air_acceleration = 15, -- m/s², in the air
        turn_speed = 90, -- degrees a second, by keys
        stick_speed = 180, -- degrees a second, by a stick pushed all the way
        look_scale = 1, -- multiplies all turning and tilting: less than 1 steadies the aim through a scope
        jump_height = 1.1, -- metres; 0 for no jumping
        jump_grace = 0.1, -- seconds that a jump may come after a ledge, or before a landing
        crouch_height = 1.3, -- metres; 0 for no crouching
        crouch_factor = 0.4, -- what crouching multiplies `speed` by
        figure = field.entity, -- a child that has the mesh and animation, and turns to face the way that it walks
        figure_response = 14, -- how fast it does so, per second
        figure_yaw = 0, -- degrees added to its turn: 180 for a model that faces +Z
        walk_clip = "walk", -- the model's clip for walking and running
        walk_rate = 1.6, -- times its authored speed
        run_rate_factor = 1.5, -- what running multiplies `walk_rate` by
        stand_clip = "stand", -- its clip for standing
        stand_rate = 0.32, -- times its authored speed
        crouch_clip = "crouch", -- its clip for crouching, at `stand_rate`; a model without it stands
        crouch_walk_clip = "crouch_walk", -- its clip for walking crouched; a model without it walks
        crouch_walk_rate = 1.5, -- times its authored speed
        step_sound = "sounds/footstep.wav", -- "" for none
        step_volume = 0.5, -- 1 is as recorded
        step_length = 1.25, -- metres really travelled on the ground between footsteps

        -- Kept up by this script.
        walking = vector.zero, -- the velocity that the legs are trying for
        standing_height = field.any, -- metres, while it crouches; otherwise nil
        steady_turn = 0, -- this tick's degrees of turn that were not the mouse's
        heading = field.any, -- the yaw that the figure is turning to, in the world
        last_yaw = field.any, -- where its own turning left it
        since_step = 0, -- metres
        steps = 0,
        may_jump_for = -1, -- seconds; below 0, not at all
        wants_jump_for = -1,
    },
}

-- Degrees in a tick. A player that has turned further was set that way by a script.
local FASTEST_GROUND_TURN = 15

local function has_clip(figure: Entity, clip: string): boolean
    if figure.animation.clip == clip then
        return true
    end
    -- This fails for a figure that has no model.
    local loaded, clips = pcall(figure.model_clips, figure)
    for name in (if loaded then clips else {}) :: { [string]: number } do
        if string.lower(name) == string.lower(clip) then
            return true
        end
    end
    return false
end

function Player:update(dt: number)
    local controls = input.player(self.player)
    local yaw_before = self.rotation.y
    self:turn(dt)
    self:follow_ground(yaw_before)
    local steer = controls.vector("strafe_left", "strafe_right", "move_back", "move_forward")
    self:stoop(controls.held("crouch"))
    local running = controls.held("run") and not self.standing_height
    local factor: number = if self.standing_height then self.crouch_factor elseif running then self.run_factor else 1
    local speed = self.speed * factor
    self:accelerate((self.right * steer.x + self.forward * steer.y) * speed, dt)

    local went = self:move_and_slide(self.walking + vector.create(0, self:rise(dt), 0))
    self:animate(vector.magnitude(steer) * (if steer.y < 0 and not self.figure then -1 else 1), running)
    if self.figure then
        self:turn_figure(steer, yaw_before, dt)
    end
    if self.character.grounded then
        self:count_steps(vector.magnitude(went) * dt)
    end
end

-- It stays down for as long as there is no room to stand.
function Player:stoop(wanted: boolean)
    local standing: number? = self.standing_height
    if wanted and not standing and self.crouch_height > 0 then
        local character = self.character
        self.standing_height = character.height
        character.height = math.min(math.max(self.crouch_height, 2 * character.radius), character.height)
    elseif not wanted and standing and self:has_headroom(standing) then
        self.character.height, self.standing_height = standing, nil
    end
end

function Player:turn(dt: number)
    local controls = input.player(self.player)
    local by_keys = controls.axis("turn_right", "turn_left") * self.turn_speed
    self.steady_turn = (by_keys + controls.axis("look_right", "look_left") * self.stick_speed) * self.look_scale * dt
    local by_mouse = if controls.captured then controls.look.x * self.look_scale else 0
    self.rotation = vector.create(0, (self.rotation.y + self.steady_turn + by_mouse + 180) % 360 - 180, 0)
end

-- A turntable has turned the player since the last tick. The figure goes round with it, and the view does so smoothly.
function Player:follow_ground(yaw_before: number)
    local ground: Entity? = self.character.ground
    local turned = (yaw_before - (self.last_yaw or yaw_before) + 180) % 360 - 180
    if
        math.abs(turned) < FASTEST_GROUND_TURN
        and ground
        and ground.alive
        and ground.body
        and ground.body.kind ~= "fixed"
    then
        self.heading = self.heading and self.heading + turned
        self.steady_turn += turned
    end
    self.last_yaw = self.rotation.y
end

-- At rest the figure keeps its heading, so the camera can go round it.
function Player:turn_figure(steer: vector, yaw_before: number, dt: number)
    local yaw = yaw_before + self.figure.rotation.y - self.figure_yaw
    if steer ~= vector.zero then
        self.heading = self.rotation.y + math.deg(math.atan2(-steer.x, steer.y))
    end
    local to_go = ((self.heading or yaw) - yaw + 180) % 360 - 180
    yaw += to_go * (1 - math.exp(-self.figure_response * dt))
    self.figure.rotation = vector.create(0, (yaw + self.figure_yaw - self.rotation.y + 180) % 360 - 180, 0)
end

function Player:accelerate(wanted: vector, dt: number)
    local most = (if self.character.grounded then self.acceleration else self.air_acceleration) * dt
    local change: vector = wanted - self.walking
    self.walking = if vector.magnitude(change) <= most then wanted else self.walking + vector.normalize(change) * most
end

-- The upward speed for this tick.
function Player:rise(dt: number): number
    local gravity = physics.gravity.y
    self.may_jump_for = if self.character.grounded then self.jump_grace else math.max(self.may_jump_for - dt, -1)
    self.wants_jump_for = if input.player(self.player).pressed("jump")
        then self.jump_grace
        else math.max(self.wants_jump_for - dt, -1)
    if self.may_jump_for >= 0 and self.wants_jump_for >= 0 and self.jump_height * gravity < 0 then
        self.may_jump_for, self.wants_jump_for = -1, -1
        -- With half a tick of gravity, the height is the same at any tick rate.
        return math.sqrt(-2 * gravity * self.jump_height) + gravity * dt / 2
    end
    return self.character.velocity.y + gravity * dt
end

-- `pace` is the share of full speed, below 0 when backing up.
function Player:animate(pace: number, running: boolean)
    local figure: Entity = self.figure or self
    local animation = figure.animation
    local crouched = self.standing_height and (if pace ~= 0 then self.crouch_walk_clip else self.crouch_clip)
    if animation and crouched and has_clip(figure, crouched) then
        animation.clip = crouched
        animation.speed = if pace ~= 0 then pace * self.crouch_walk_rate else self.stand_rate
    elseif animation and pace ~= 0 then
        animation.clip = self.walk_clip
        animation.speed = pace * self.walk_rate * (if running then self.run_rate_factor else 1)
    elseif animation then
        animation.clip, animation.speed = self.stand_clip, self.stand_rate
    end
end

function Player:count_steps(metres: number)
    self.since_step += metres
    if self.since_step >= self.step_length then
        self.since_step -= self.step_length
        self.steps += 1
        if self.step_sound ~= "" then
            -- One foot sounds a little lower than the other.
            self:play_sound(self.step_sound, { volume = self.step_volume, pitch = 0.95 + self.steps % 2 * 0.1 })
        end
    end
end

return Player
