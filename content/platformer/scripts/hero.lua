--!strict
-- How Wick looks and sounds, goes out, and comes back. legs.lua moves it.
local HAZARDS = { ["^"] = "puff", ["~"] = "spray" } -- the tiles that put the flame out, and what flies up
local WAIST = vector.create(0, 0.5, 0) -- the point that must be in such a tile, so that a near miss is a miss
local HARD_LANDING = 10 -- m/s

local Hero: Behaviour = {
    order = 1, -- after the legs
    fields = {
        checkpoint = vector.zero,
        is_playing = true, -- false while it is out, or cheering
    },
}

function Hero:start()
    self.checkpoint = self.world_position
end

function Hero:update()
    if self.is_playing then
        self:animate()
        self:mind_hazards()
    end
end

function Hero:animate()
    local sprite, velocity = self.sprite, self.velocity :: vector
    local is_running = math.abs(velocity.x) > 0.5
    if is_running then
        sprite.flip_x = velocity.x < 0
    end
    if not self.character.grounded then
        sprite.clip = if velocity.y > 0 then "rise" else "fall"
    elseif sprite.clip ~= "land" or sprites.finished(self) then
        sprite.clip = if is_running then "run" else "stand"
    end
end

function Hero:mind_hazards()
    local tile = tilemaps.tile_at(world.find("level") :: Entity, self.world_position + WAIST, "main")
    if HAZARDS[tile] then
        particles.create(HAZARDS[tile], { position = self.world_position + WAIST, count = 12 })
    end
    if HAZARDS[tile] or self.world_position.y < 0 then -- below the map
        self:go_out()
    end
end

function Hero:on_signal(name: string, data: any)
    if name == "step" then
        audio.play("sounds/step")
    elseif name == "jumped" then
        audio.play("sounds/jump")
        particles.create("puff", { position = self.world_position, count = 3 })
    elseif name == "landed" and data > HARD_LANDING and self.is_playing then
        self.sprite.clip = "land"
        audio.play("sounds/land")
        particles.create("puff", { position = self.world_position })
    elseif name == "level_done" then
        start(self:cheer())
    end
end

function Hero:set_playing(is_playing: boolean)
    self.is_playing, self.velocity = is_playing, vector.zero
    if is_playing then
        self:resume("legs")
    else
        self:pause("legs")
    end
end

function Hero:set_burning(is_burning: boolean)
    local flame = self:find("flame") :: Entity
    flame.sprite.visible, flame.emitter.emitting = is_burning, is_burning
    particles.create(if is_burning then "twinkle" else "puff", { position = flame.world_position })
end

-- A task: whatever hurts the hero calls it, and it plays out over the next second.
function Hero:go_out()
    if not self.is_playing then
        return
    end
    self:set_playing(false)
    self:set_burning(false)
    self.sprite.clip = "out"
    audio.play("sounds/out")
    signal.send("went_out")
    wait(0.6)
    self:teleport(self.checkpoint)
    self:set_burning(true)
    self:set_playing(true)
end

function Hero:cheer()
    self:set_playing(false)
    while not self.character.grounded do
        self:move_and_slide(vector.create(0, -8, 0))
        wait()
    end
    self.sprite.clip = "cheer"
end

return Hero
