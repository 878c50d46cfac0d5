--!strict
-- Follows an entity from the side, looking along -Z. See prefabs/side_camera.toml.
local SideCamera: Behaviour = {
    order = 100, -- after its target has moved
    fields = {
        target = field.entity, -- with none, the first entity that is tagged "player"
        offset = vector.create(0, 1.5, 12), -- metres from the target
        slack = vector.create(0.75, 1.5, 0), -- metres each way that the target moves before the camera does
        look_ahead = 1.5, -- metres shown in the direction that it last scrolled
        response = 5, -- how fast it catches up, per second; 0 keeps up exactly
        lowest = vector.one * -1e6, -- the corners of the box that the camera stays in
        highest = vector.one * 1e6,

        -- Kept up by this script.
        following = field.entity,
        focus = vector.zero,
        side = 0, -- -1 after scrolling left, 1 after scrolling right
    },
}

function SideCamera:start()
    self:update(0)
end

function SideCamera:update(dt: number)
    local target = self.target or world.query("#player")[1]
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
    local goal = vector.clamp(focus + self.offset + ahead, self.lowest, self.highest)
    if is_new then
        self:teleport(goal)
    else
        local share = if self.response > 0 then 1 - math.exp(-self.response * dt) else 1
        self.world_position += (goal - self.world_position) * share
    end
end

return SideCamera
