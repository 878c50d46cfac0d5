--!strict
-- Running and jumping, and all that makes them feel right. Tune these numbers while you play.
local Legs: Behaviour = {
    fields = {
        player = 1, -- who steers
        speed = 6.5, -- m/s; a tile is a metre
        grip = 60, -- m/s² towards the speed that is wanted, on the ground
        air_grip = 40,
        jump_height = 3.3, -- metres, with the button held
        gravity = 46, -- m/s², while rising
        fall_factor = 1.4, -- coming down faster than going up gives a jump weight
        cut_factor = 3, -- gravity once the button is let go, so that a tap is a hop
        top_fall_speed = 18,
        coyote_time = 0.1, -- seconds after leaving a ledge in which a jump still works
        jump_buffer = 0.12, -- seconds before landing in which a press still counts

        -- Kept up by this script.
        velocity = vector.zero,
        may_jump_for = 0, -- seconds
        wants_jump_for = 0,
        can_cut = false, -- whether letting go of the button shortens this flight
    },
}

function Legs:update(dt: number)
    local was_grounded = self.character.grounded
    self:consider_jumping(dt)
    local wanted = vector.create(self:run(dt), self:fall(dt), 0)
    self.velocity = self:move_and_slide(wanted)
    if self.character.grounded and not was_grounded then
        self:send("landed", -wanted.y)
    end
end

function Legs:consider_jumping(dt: number)
    self.may_jump_for = if self.character.grounded then self.coyote_time else math.max(self.may_jump_for - dt, 0)
    self.wants_jump_for = if input.player(self.player).pressed("jump")
        then self.jump_buffer
        else math.max(self.wants_jump_for - dt, 0)
    if self.may_jump_for > 0 and self.wants_jump_for > 0 then
        self:launch(self.jump_height)
        self.can_cut = true
        self:send("jumped")
    end
end

-- Throws the hero upwards by so many metres. Mushrooms and enemies call this too.
function Legs:launch(height: number)
    local speed = math.sqrt(2 * self.gravity * height) + self.gravity * game.dt / 2
    self.velocity = vector.create(self.velocity.x, speed, 0)
    self.may_jump_for, self.wants_jump_for, self.can_cut = 0, 0, false
end

-- This tick's speed to the right.
function Legs:run(dt: number): number
    local wanted = input.player(self.player).axis("move_left", "move_right") * self.speed
    local most = (if self.character.grounded then self.grip else self.air_grip) * dt
    return self.velocity.x + math.clamp(wanted - self.velocity.x, -most, most)
end

-- This tick's speed upwards.
function Legs:fall(dt: number): number
    local gravity: number = self.gravity
    if self.velocity.y <= 0 then
        gravity *= self.fall_factor
    elseif self.can_cut and not input.player(self.player).held("jump") then
        gravity *= self.cut_factor
    end
    return math.max(self.velocity.y - gravity * dt, -self.top_fall_speed)
end

return Legs
