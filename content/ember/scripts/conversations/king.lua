--!strict
local Party = require("party")
local Story = require("story")

-- Only those who have learnt his name from the warden can call him home.
return function(talk: Entity)
    if Story.has("king_judged") then
        wait(talk:say("king-after"))
        return
    end
    wait(talk:say("king-beaten"))
    local answers = if Story.has("knows_name") then { "king-spare", "king-shatter" } else { "king-shatter" }
    table.insert(answers, "answer-later")
    local answer = wait(talk:ask("king-plea", answers))
    -- Another player may have answered first.
    if answer == "answer-later" or Story.has("king_judged") then
        return
    end
    Story.set("king_judged")
    Party.give(talk.hero, "ember")
    talk.speaker:set_part("ember", { visible = false })
    if answer == "king-spare" then
        Story.set("king_spared")
        wait(talk:say("king-thanks"))
    else
        talk.speaker:shatter()
    end
end
