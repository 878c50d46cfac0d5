--!strict
-- Fills prefabs/card.toml as the title screen. It sends "begun" for a new game.
local card = require("card")

local Title: Behaviour = { fields = { latest = "" } }

function Title:start()
    card.write(self, "The Last Light", "A storm is up, and a ship is coming in.")
    card.button(self, "begin", "Begin")
    local resume = card.button(self, "continue", "Continue")
    card.button(self, "gallery", "Light gallery")
    card.button(self, "quit", "Quit")
    input.capture(false)

    resume.widget.visible = false
    game.list_saves()
    local saves = wait("saves_listed")
    if saves[1] then
        self.latest, resume.widget.visible = saves[1].slot, true
        ui.focus(resume)
    end
end

function Title:on_signal(name: string, button: any, from: Entity?)
    if name ~= "clicked" or not card.has(self, from) then
        return
    elseif button.name == "begin" then
        signal.send("begun")
    elseif button.name == "continue" then
        game.load(self.latest)
    elseif button.name == "gallery" then
        assert(game.pack("showcase")):visit_gallery()
    elseif button.name == "quit" then
        game.quit()
    end
end

return Title
