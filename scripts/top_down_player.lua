--!strict
-- Moves a character that is seen from above: by the move actions, or along a path. See prefabs/top_down_player.toml.
local TopDownPlayer: Behaviour = {
    fields = {
        player = 1, -- who steers it
        speed = 4, -- m/s
        steered = true, -- whether the move actions steer it
        -- With clips, its sprite plays "stand_" or "walk_" and then "up", "down" or "side", which faces right.
        clips = true,

        -- Kept up by this script.
        facing = vector.create(0, -1, 0),
        path = {}, -- the points that it has yet to reach
    },
}

-- Of its capsule, which stands on its position. This is what follows a path.
function TopDownPlayer:middle(): vector
    return self.world_position + vector.create(0, self.character.height / 2, 0)
end

-- Sets off round the map's solid tiles. Returns whether there is a way. Steering ends the walk.
function TopDownPlayer:walk_to(goal: vector): boolean
    local path = navigation.path(self:middle(), goal)
    self.path = path or {}
    return path ~= nil
end

function TopDownPlayer:update(dt: number)
    local controls = input.player(self.player)
    local wish = vector.zero
    if self.steered then
        wish = vector.create(controls.axis("move_left", "move_right"), controls.axis("move_back", "move_forward"), 0)
        wish /= math.max(vector.magnitude(wish), 1)
    end
    if wish ~= vector.zero and self.path[1] then
        self.path = {}
    end
    while self.path[1] do
        local ahead: vector = (self.path[1] - self:middle()) * vector.create(1, 1, 0)
        if vector.magnitude(ahead) > 0.01 then
            wish = ahead / math.max(vector.magnitude(ahead), self.speed * dt)
            break
        end
        table.remove(self.path, 1)
    end
    self:move_and_slide(wish * self.speed)
    if wish ~= vector.zero then
        self.facing = vector.normalize(wish)
    end
    if self.clips and self.sprite then
        local facing: vector = self.facing
        local is_side = math.abs(facing.x) > 0.7
        local way = if is_side then "side" elseif facing.y > 0 then "up" else "down"
        self.sprite.clip = `{if wish == vector.zero then "stand" else "walk"}_{way}`
        self.sprite.flip_x = is_side and facing.x < 0
    end
end

return TopDownPlayer
