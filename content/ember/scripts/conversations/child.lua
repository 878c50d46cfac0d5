--!strict
local Party = require("party")
local Story = require("story")

return function(talk: Entity)
    if talk.hero.inventory:has("fox_charm") then
        wait(talk:say(if Story.has("hearth_lit") then "child-feast" else "child-again"))
    elseif wait(talk:ask("child-riddle", { "child-wolf", "child-fire", "child-river" })) == "child-fire" then
        Party.give(talk.hero, "fox_charm")
        wait(talk:say("child-right"))
    else
        wait(talk:say("child-wrong"))
    end
end
