--!strict
local TINTS = { "#ffffff", "#8fd0ff", "#ff9fc0", "#a8f090" } -- one for each player

-- A behaviour. `self` is the entity, which has its own copy of each field. Scenes and prefabs can set those.
local Hero: Behaviour = {
    fields = {
        player = 1, -- who steers it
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
    self.sprite.color = TINTS[self.player] or TINTS[1]
end

function Hero:update(dt: number)
    local controls = input.player(self.player)
    local run = controls.axis("move_left", "move_right") * self.speed
    local rise: number = self.character.velocity.y - self.gravity * dt
    self.air_time = if self.character.grounded then 0 else self.air_time + dt

    -- A jump just after the edge still counts, and letting go early makes it lower.
    if controls.pressed("jump") and self.air_time < 0.1 then
        rise, self.air_time = self.jump_speed, 1
    elseif controls.released("jump") and rise > 0 then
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

function Hero:on_signal(name: string, data: any)
    if name == "picked_up" and data.by == self then
        self.stars += 1
        local score, left = world.find("score") :: Entity, #world.query("pickup")
        score.text.text = if left == 0 then "You found them all!" else `Stars left: {left}`
    end
end

return Hero
