--!strict
-- What there is to do. A quest is a function that gives its present goal, or nil. A mod adds its own at its top level.
local Party = require("party")
local Story = require("story")

-- `marks` names entities: the marker goes over the first that the scene has.
export type Goal = { message: string, count: number?, marks: { string }? }

local Quests = {}

local quests: { () -> Goal? } = {}

function Quests.add(quest: () -> Goal?)
    table.insert(quests, quest)
end

function Quests.goals(): { Goal }
    local goals = {}
    for _, quest in quests do
        local goal = quest()
        if goal then
            table.insert(goals, goal)
        end
    end
    return goals
end

Quests.add(function(): Goal?
    local stash = Party.stash
    local seals = stash:count("sun_seal") + stash:count("moon_seal")
    if Story.has("hearth_lit") then
        return nil
    elseif stash:has("ember") then
        return { message = "goal-hearth", marks = { "hearth", "throne_stone" } }
    elseif Story.has("king_beaten") then
        return { message = "goal-judge", marks = { "king" } }
    elseif Story.has("door_open") then
        return { message = "goal-king" }
    elseif seals == 2 then
        return { message = "goal-door", marks = { "door" } }
    elseif Story.has("visited_barrow") then
        return { message = "goal-seals", count = seals }
    elseif Story.has("has_flame") then
        return { message = "goal-barrow", marks = { "barrow_way" } }
    end
    return { message = "goal-elder", marks = { "elder" } }
end)

Quests.add(function(): Goal?
    return if Party.stash:has("star_iron") then { message = "goal-iron", marks = { "smith" } } else nil
end)

return Quests
