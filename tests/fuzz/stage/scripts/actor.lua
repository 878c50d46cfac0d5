--!strict
-- Keeps every kind of task waiting, and every kind of value in a field.
local Actor: Behaviour = { fields = { steps = 0, friend = field.entity, notes = {} } }

local Counter = {}
Counter.__index = Counter
local calls, seen = 0, setmetatable({}, { __mode = "k" })

local function dance(self, ...)
    local turns = 0
    self.notes.turns = function()
        return turns
    end
    for word in string.gmatch(string.rep("step ", 99), "%a+") do
        for _, side in { left = 1, right = 2 } do
            turns += #{ word, xpcall(coroutine.yield, print, side, ...), turns }
        end
    end
end

function Actor:start()
    self.notes = { list = { "begun" }, at = vector.one, bytes = buffer.create(3), lamp = self.children[1].light }
    self.notes.all = self.notes
    self.notes.counter = setmetatable({ dance = coroutine.wrap(dance) }, Counter)
    self:every(ticks(2), "tick")
    self:tween("scale", vector.one * 2, 1)
    self.notes.task = self:patrol()
    self:listen()
end

function Actor:tick()
    self.steps += 1
    calls += 1
    seen[{}] = calls
    self.notes.counter.dance(self, calls)
    world.spawn({ name = "spark" }):despawn()
    signal.send("ping", { self.steps })
end

function Actor:patrol()
    for _, goal in { vector.one, vector.zero, vector.one } do
        wait(self:walk(goal))
    end
end

function Actor:walk(goal: vector)
    for _ = 1, 14 do
        self:move_and_slide(goal)
        wait()
    end
end

function Actor:listen()
    while true do
        wait("ping", { timeout = 1 })
    end
end

function Actor:on_signal()
    self:send("echo")
end

return Actor
