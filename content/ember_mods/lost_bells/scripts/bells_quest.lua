--!strict
-- The quest's goals, which the game shows and marks beside its own.
local Party = require("party")
local Quests = require("quests")
local Story = require("story")

local Bells = { WANTED = 3 }

Quests.add(function(): any
    local count = Party.stash:count("bell")
    if Story.has("bells_returned") then
        return nil
    elseif not Story.has("bells_asked") then
        return { message = "goal-shepherd", marks = { "shepherd" } }
    elseif count < Bells.WANTED then
        return { message = "goal-bells", count = count }
    end
    return { message = "goal-bells-back", marks = { "shepherd" } }
end)

return Bells
