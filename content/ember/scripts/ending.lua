--!strict
-- The feast's camera, and the last words over it.
local Party = require("party")
local Story = require("story")

local Ending: Behaviour = {}

function Ending:start()
    self:get_child("camera"):tween("position", vector.create(0, 6.2, 14.5), 9, "sine_out")
end

function Ending:show(seconds: number)
    local names, card = {}, self:get_child("card")
    for index, hero in Party.heroes() do
        names[index] = hero.hero_name
    end
    self:get_child("words").widget.message = if Story.has("king_spared") then "ending-spared" else "ending-shattered"
    self:get_child("tally").widget.values = {
        names = table.concat(names, " · "),
        time = string.format("%d:%02d", seconds // 60, seconds % 60),
        count = Party.victories,
    }
    card.widget.visible = true
    card:tween("widget.opacity", 1, 1)
end

function Ending:on_signal(name: string, button: any)
    if name == "clicked" and button.name == "quit" then
        game.quit()
    elseif name == "clicked" then
        Party.is_held = false
        self:despawn()
    end
end

return Ending
