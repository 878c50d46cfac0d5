--!strict
local Story = require("story")

return function(talk: Entity)
    if Story.has("king_judged") then
        wait(talk:say("warden-after"))
        return
    end
    local answers = { "warden-way", "warden-king", "answer-bye" }
    local answer = wait(talk:ask("warden-greeting", answers))
    while answer ~= "answer-bye" do
        if answer == "warden-king" then
            Story.set("knows_name")
        end
        table.remove(answers, table.find(answers, answer))
        answer = wait(talk:ask(`{answer}-reply`, answers))
    end
end
