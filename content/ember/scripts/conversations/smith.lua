--!strict
local Party = require("party")
local Story = require("story")

return function(talk: Entity)
    if Story.has("forged") then
        wait(talk:say("smith-proud"))
    elseif not Party.stash:has("star_iron") then
        if wait(talk:ask("smith-greeting", { "smith-advice", "answer-bye" })) == "smith-advice" then
            wait(talk:say("smith-advice-reply"))
        end
    elseif wait(talk:ask("smith-iron", { "smith-forge", "answer-later" })) == "smith-forge" then
        Party.stash:take("star_iron")
        Story.set("forged")
        audio.play("sounds/anvil")
        particles.create("sparks", { position = talk.speaker:to_world(vector.create(0, 0.9, -0.8)), count = 80 })
        wait(talk:say("smith-done"))
    end
end
