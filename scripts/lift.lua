--!strict
-- Visits each of its stops and comes back, carrying whatever stands on it. Give it a kinematic body.
local Lift: Behaviour = {
    fields = {
        stops = field.vectors, -- metres from where it starts, in the parent's space
        speed = 2, -- m/s
        rest = 1, -- seconds at each stop
        called_by = "", -- a signal that starts each round; without one, it never stops
    },
}

function Lift:update()
    if self.called_by ~= "" then
        wait(self.called_by)
    end
    local home = self.position
    for _, stop in self.stops do
        wait(self:ride_to(home + stop))
    end
    wait(self:ride_to(home))
end

function Lift:ride_to(goal: vector)
    while self.position ~= goal do
        local way: vector = goal - self.position
        local stride = self.speed * game.dt
        self.position = if vector.magnitude(way) <= stride then goal else self.position + vector.normalize(way) * stride
        wait()
    end
    wait(self.rest)
end

return Lift
