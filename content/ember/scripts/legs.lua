--!strict
-- Runs and rolls a hero. North is up the screen.
local effects = require("effects")
local space = require("space")

local Legs: Behaviour = {
    fields = {
        speed = 5.2, -- metres a second
        turn_speed = 900, -- degrees a second
        roll_speed = 10,
        roll_seconds = 0.4,
        roll_rest = 0.3,

        -- Kept up by this script.
        rolled_at = -1,
    },
}

-- The share of their speed that a hero keeps during a swing.
local SWING_PACE = 0.7

function Legs:is_rolling(): boolean
    return game.time < self.rolled_at + self.roll_seconds
end

function Legs:roll(way: vector)
    if way ~= vector.zero then
        space.face(self, self.position + way)
    end
    self.rolled_at, self.safe_until = game.time, math.max(self.safe_until, game.time + self.roll_seconds)
    self:play_state("arms", "none", 0.05)
    self:play_state("body", "roll", 0.05)
    effects.sound("roll", self.position)
    particles.create("dust", { position = self.position, count = 5 })
end

function Legs:update(dt: number)
    if not self:has_tag("present") then
        return
    end
    local way = vector.zero
    if self:can_act() then
        local controls = input.player(self.player)
        local stick = controls.vector("move_left", "move_right", "move_back", "move_forward")
        way = vector.create(stick.x, 0, -stick.y)
        if controls.pressed("roll") and game.time >= self.rolled_at + self.roll_seconds + self.roll_rest then
            self:roll(way)
        end
    end

    local velocity = way * self.speed
    if self:is_rolling() then
        velocity = self.forward * self.roll_speed
    elseif self:is_swinging() then
        velocity *= SWING_PACE
    elseif way ~= vector.zero then
        local yaw, most = space.yaw(self.forward), self.turn_speed * dt
        local turn = (space.yaw(way) - yaw + 180) % 360 - 180
        self.rotation = vector.create(0, yaw + math.clamp(turn, -most, most), 0)
    end
    local fall = self.character.velocity.y + physics.gravity.y * dt
    self:move_and_slide(velocity + vector.create(0, fall, 0))
end

function Legs:on_signal(name: string)
    if name == "step" then
        effects.sound("step", self.position)
    end
end

return Legs
