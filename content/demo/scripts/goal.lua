--!strict
-- Says what is left to do, and celebrates when nothing is.
local Goal: Behaviour = { fields = {} }

local function count_dark(): number
    local count = 0
    for _, brazier in world.query("brazier") do
        count += if brazier.is_lit then 0 else 1
    end
    return count
end

function Goal:start()
    while count_dark() > 0 do
        self.text.text = `Light the braziers: {count_dark()} to go`
        wait("kindled")
    end
    self.text.text = "All alight! Now edit a file while you play."
    for _ = 1, 12 do
        local high_up = vector.create(math.random(-6, 6), math.random(5, 8), math.random(-10, -4))
        particles.cast("magic", { position = high_up, count = 200, speed = 4 })
        wait(0.4)
    end
end

return Goal
