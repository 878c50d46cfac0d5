-- Holds each kind of Lua's state, and coroutines that are suspended within most of what Luau compiles.
local Point = {}
Point.__index = Point

function Point:moved(by)
    return setmetatable({ x = self.x + by }, Point)
end

local ORIGIN = setmetatable({ x = 0 }, Point)
local seen, rounds = setmetatable({}, { __mode = "k" }), 0

local function inner(word, ...)
    local parts = { word, coroutine.yield(select("#", ...)), math.max(1, 2) }
    return `{#parts}` .. (if parts[2] then "!" else "?"), ...
end

local function outer(names)
    local total = 0
    local function add(by)
        total += by
    end
    while true do
        for name, size in names do
            for step = size, 1, -1 do
                local _, text = xpcall(inner, print, name, step, nil)
                add(#text + step // 2)
            end
            repeat
                local again = coroutine.yield(total) and total % 7 == 0
            until not again
        end
        for _, size in ipairs({ 1, 2 }) do
            names[`n{size}`] = size
            pcall(coroutine.yield, size)
        end
    end
end

local Main = {}

function Main:start()
    self.at, self.threads = ORIGIN:moved(1), {}
    for index = 1, 8 do
        self.threads[index] = coroutine.wrap(outer)
        for _ = 1, index do
            self.threads[index]({ a = 2, b = 1 })
        end
    end
    self:every(ticks(6), function()
        print("timer", self.at.x)
    end)
    self:after(ticks(3), game.save, "kept")
    print("task", 1 + select("#", wait(ticks(9))))
end

function Main:update()
    rounds += 1
    self.at = self.at:moved(rounds)
    seen[self.at] = rounds
    local results = {}
    for index, thread in self.threads do
        results[index] = thread(false)
    end
    print(rounds, self.at.x, seen[self.at], self.at, table.concat(results, " "))
end

return Main
