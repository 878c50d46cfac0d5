--!strict
-- A goal is a name that some lamps share. It is met when they are all lit.
local goals = {}

-- How many of a goal's lamps are lit, and how many it has.
function goals.progress(goal: string): (number, number)
    local lit, all = 0, 0
    for _, lamp in world.query("lamp") do
        if lamp.goal == goal then
            all += 1
            lit += if lamp.lit then 1 else 0
        end
    end
    return lit, all
end

function goals.is_met(goal: string): boolean
    local lit, all = goals.progress(goal)
    return lit == all
end

return goals
