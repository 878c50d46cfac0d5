--!strict
local Party = require("party")
local Story = require("story")

return function(talk: Entity)
    if Story.has("hearth_lit") then
        wait(talk:say(if Story.has("king_spared") then "elder-spared" else "elder-shattered"))
    elseif Party.stash:has("ember") then
        wait(talk:say("elder-ember"))
    elseif Story.has("has_flame") then
        Party.heal()
        wait(talk:say("elder-again"))
    else
        wait(talk:say("elder-greeting"))
        local answers = { "elder-accept", "elder-who", "elder-pay" }
        local answer = wait(talk:ask("elder-plea", answers))
        while answer ~= "elder-accept" do
            table.remove(answers, table.find(answers, answer))
            if answer == "elder-pay" and not Story.has("paid") then
                Story.set("paid")
                Party.give(talk.hero, "coin", 10)
            end
            answer = wait(talk:ask(`{answer}-reply`, answers))
        end
        Story.set("has_flame")
        audio.play("sounds/quest")
        wait(talk:say("elder-lantern"))
    end
end
