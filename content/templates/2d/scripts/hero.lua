--!strict
-- A behaviour. `self` is the entity, and its state goes in fields, which survive edits, saves and rewinding.
local Hero: Behaviour = {
    fields = {
        speed = 6, -- m/s; try changing these while the game runs
        jump_speed = 16,
        gravity = 38, -- m/s²
        stars = 0,
        home = vector.zero,
        air_time = 0, -- seconds since it left the ground
    },
}

function Hero:start()
    self.home = self.world_position
end

function Hero:update(dt: number)
    local run = input.axis("move_left", "move_right") * self.speed
    local rise: number = self.character.velocity.y - self.gravity * dt
    self.air_time = if self.character.grounded then 0 else self.air_time + dt

    -- A jump just after the edge still counts, and letting go early makes it lower.
    if input.pressed("jump") and self.air_time < 0.1 then
        rise, self.air_time = self.jump_speed, 1
    elseif input.released("jump") and rise > 0 then
        rise /= 2
    end
    self:move_and_slide(vector.create(run, rise, 0))

    self.sprite.clip = if not self.character.grounded then "jump" elseif run ~= 0 then "run" else "stand"
    if run ~= 0 then
        self.sprite.flip_x = run < 0
    end
    if self.world_position.y < -3 then
        self:teleport(self.home)
    end
end

function Hero:on_signal(name: string)
    if name == "picked_up" then
        self.stars += 1
        local score = world.find("score") :: Entity
        score.text.text = if #world.query("pickup") == 0 then "You found them all!" else `Stars: {self.stars}`
    end
end

return Hero
