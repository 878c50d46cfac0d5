--!strict
-- Walks, runs, turns and jumps a `character`, with its animation and footsteps. See prefabs/player.toml.
local Player: Behaviour = {
    fields = {
        speed = 4, -- m/s
        run_factor = 2, -- what running multiplies `speed` by
        acceleration = 50, -- m/s², on the ground
        air_acceleration = 15, -- m/s², in the air
        turn_speed = 90, -- degrees a second, by keys
        stick_speed = 180, -- degrees a second, by a stick pushed all the way
        look_scale = 1, -- multiplies all turning and tilting: less than 1 steadies the aim through a scope
        jump_height = 1.1, -- metres; 0 for no jumping
        jump_grace = 0.1, -- seconds that a jump may come after a ledge, or before a landing
        walk_clip = "walk", -- the model's clip for walking and running
        walk_rate = 1.6, -- times its authored speed
        run_rate_factor = 1.5, -- what running multiplies `walk_rate` by
        stand_clip = "stand", -- its clip for standing
        stand_rate = 0.32, -- times its authored speed
        step_sound = "sounds/footstep.wav", -- "" for none
        step_volume = 0.5, -- 1 is as recorded
        step_length = 1.25, -- metres really travelled on the ground between footsteps

        -- Kept up by this script.
        walking = vector.zero, -- the velocity that the legs are trying for
        steady_turn = 0, -- this tick's degrees of turn that were not the mouse's
        since_step = 0, -- metres
        steps = 0,
        may_jump_for = -1, -- seconds; below 0, not at all
        wants_jump_for = -1,
    },
}

function Player:update(dt: number)
    self:turn(dt)
    local steer = input.vector("strafe_left", "strafe_right", "move_back", "move_forward")
    local running = input.held("run")
    local speed = self.speed * (if running then self.run_factor else 1)
    self:accelerate((self.right * steer.x + self.forward * steer.y) * speed, dt)

    local went = self:move_and_slide(self.walking + vector.create(0, self:rise(dt), 0))
    self:animate(vector.magnitude(steer) * (if steer.y < 0 then -1 else 1), running)
    if self.character.grounded then
        self:count_steps(vector.magnitude(went) * dt)
    end
end

function Player:turn(dt: number)
    local by_keys = input.axis("turn_right", "turn_left") * self.turn_speed
    self.steady_turn = (by_keys + input.axis("look_right", "look_left") * self.stick_speed) * self.look_scale * dt
    local by_mouse = if input.captured then input.look.x * self.look_scale else 0
    self.rotation = vector.create(0, (self.rotation.y + self.steady_turn + by_mouse + 180) % 360 - 180, 0)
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
    self.wants_jump_for = if input.pressed("jump") then self.jump_grace else math.max(self.wants_jump_for - dt, -1)
    if self.may_jump_for >= 0 and self.wants_jump_for >= 0 and self.jump_height * gravity < 0 then
        self.may_jump_for, self.wants_jump_for = -1, -1
        -- With half a tick of gravity, the height is the same at any tick rate.
        return math.sqrt(-2 * gravity * self.jump_height) + gravity * dt / 2
    end
    return self.character.velocity.y + gravity * dt
end

-- `pace` is the share of full speed, below 0 when backing up.
function Player:animate(pace: number, running: boolean)
    local animation = self.animation
    if animation and pace ~= 0 then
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
