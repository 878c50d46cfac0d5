--!strict
local Bells = require("bells_quest")
local Party = require("party")
local Story = require("story")

return function(talk: Entity)
    if not Story.has("bells_asked") then
        if wait(talk:ask("shepherd-plea", { "shepherd-accept", "answer-later" })) ~= "shepherd-accept" then
            return
        end
        Story.set("bells_asked")
    end
    if Party.stash:take("bell", Bells.WANTED) then
        Story.set("bells_returned")
    end
    if not Story.has("bells_returned") then
        wait(talk:say("shepherd-hint"))
    elseif talk.hero.inventory:has("wool_charm") then
        wait(talk:say("shepherd-content"))
    else
        Party.give(talk.hero, "wool_charm")
        wait(talk:say("shepherd-thanks"))
    end
end
