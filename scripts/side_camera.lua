--!strict
-- Follows an entity from the side, looking along -Z. See prefabs/side_camera.toml.
local CameraExtent = require("camera_extent")
local PlayerNumber = require("player_number")

local SideCamera: Behaviour = {
    fields = {
        player = 0, -- who sees through it; with 0, all do
        target = field.entity, -- with none, the first entity that is tagged "player" and is that player's
        offset = vector.create(0, 1.5, 12), -- metres from the target
        slack = vector.create(0.75, 1.5, 0), -- metres each way that the target moves before the camera does
        look_ahead = 1.5, -- metres shown in the direction that it last scrolled
        response = 5, -- how fast it catches up, per second; 0 keeps up exactly
        lowest = vector.one * -1e6, -- the low corner of the box that the camera stays in
        highest = vector.one * 1e6, -- its high corner
        inside = field.entity, -- an entity with a `tilemap`, whose edges the view keeps within
        -- For pixel art, that of its sheets. Each of its pixels then covers a whole number of the window's, chosen so
        -- that about the camera's `height` shows.
        pixels_per_metre = 0,

        -- Kept up by this script.
        following = field.entity,
        focus = vector.zero,
        side = 0, -- -1 after scrolling left, 1 after scrolling right
    },
}

function SideCamera:start()
    self:late_update(0)
end

function SideCamera:find_target(): Entity?
    for _, figure in world.query("#player") do
        if self.player == 0 or PlayerNumber.of(figure) == self.player then
            return figure
        end
    end
    return nil
end

function SideCamera:late_update(dt: number)
    PlayerNumber.claim(self, self.player)
    self:fit_window()
    local target = self.target or self:find_target()
    if not target or not target.alive then
        return
    end
    local at: vector, is_new = target.world_position, target ~= self.following
    local before: vector = if is_new then at else self.focus
    local focus = vector.clamp(before, at - self.slack, at + self.slack)
    if focus.x ~= before.x then
        self.side = math.sign(focus.x - before.x)
    end
    self.following, self.focus = target, focus

    local ahead = vector.create(self.side * self.look_ahead, 0, 0)
    local goal: vector = self:keep_in_bounds(focus + self.offset + ahead)
    if is_new then
        self:teleport(goal)
    else
        local share = if self.response > 0 then 1 - math.exp(-self.response * dt) else 1
        self.world_position += (goal - self.world_position) * share
    end
end

function SideCamera:fit_window()
    local art: number = self.pixels_per_metre
    if art > 0 then
        local zoom = math.round(CameraExtent.pixels(self.camera).y / (self.camera.height * art))
        self.camera.pixels_per_metre = art * math.max(zoom, 1)
    end
end

function SideCamera:keep_in_bounds(goal: vector): vector
    local map = self.inside
    if map and map.alive then
        local size = tilemaps.size(map)
        local view = CameraExtent.size(self.camera, math.abs(goal.z - map.world_position.z))
        -- In a view larger than the map, there is no room to move.
        local room = vector.max(size - view, vector.zero) / 2
        local middle: vector = map.world_position + vector.create(size.x, -size.y, 0) / 2
        local within = vector.clamp(goal, middle - room, middle + room)
        goal = vector.create(within.x, within.y, goal.z)
    end
    return vector.clamp(goal, self.lowest, self.highest)
end

return SideCamera
