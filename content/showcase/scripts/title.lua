--!strict
-- The title screen. It sends "begun" for a new game, and offers Continue if there is a save.
local Title: Behaviour = { fields = { continue_button = field.entity, latest = "" } }

function Title:start()
    game.list_saves()
    local saves = wait("saves_listed")
    if saves[1] then
        self.latest, self.continue_button.widget.visible = saves[1].slot, true
        ui.focus(self.continue_button)
    end
end

function Title:on_signal(name: string, button: any)
    if name == "clicked" and button.name == "begin" then
        signal.send("begun")
    elseif name == "clicked" and button.name == "continue" then
        game.load(self.latest)
    end
end

return Title
