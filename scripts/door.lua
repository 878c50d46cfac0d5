--!strict
-- Slides or swings open while a signal holds it, as a trigger's does. Give it a kinematic body.
local Door: Behaviour = {
    fields = {
        opened_by = "activate", -- each one holds it open until its "NAME:release"
        slide = vector.zero, -- metres, in the parent's space
        swing = 0, -- degrees about Y, round the entity's origin
        duration = 1, -- seconds to open or close
        close_after = 1, -- seconds from the last release; below 0, it stays open
        locked = false, -- keeps it shut

        -- Kept up by this script.
        holds = 0,
        linger = 0, -- seconds until it closes
        openness = 0, -- from 0 to 1
        shut_position = vector.zero,
        shut_rotation = vector.zero,
    },
}

-- Paths lead through it only while it is open.
function Door:start()
    if not self.nav_obstacle then
        self.nav_obstacle = {}
    end
end

function Door:on_signal(name: string)
    if name == self.opened_by then
        self.holds += 1
    elseif name == `{self.opened_by}:release` then
        self.holds = math.max(self.holds - 1, 0)
    end
end

function Door:update(dt: number)
    local held = self.holds > 0 and not self.locked
    self.linger = if held then self.close_after else math.max(self.linger - dt, math.min(self.linger, 0))
    local direction = if held or (self.linger ~= 0 and not self.locked) then 1 else -1
    local openness = math.clamp(self.openness + direction * dt / math.max(self.duration, dt), 0, 1)
    if openness ~= self.openness then
        self:set_openness(openness)
    end
end

function Door:set_openness(openness: number)
    -- Read each time that it starts to open, so a shut door can be moved.
    if self.openness == 0 then
        self.shut_position, self.shut_rotation = self.position, self.rotation
    end
    self.openness = openness
    local eased = openness * openness * (3 - 2 * openness)
    self.position = self.shut_position + self.slide * eased
    self.rotation = self.shut_rotation + vector.create(0, self.swing * eased, 0)
end

return Door
