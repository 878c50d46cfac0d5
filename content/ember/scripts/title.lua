--!strict
-- The title screen, with its own camera. It sends "begun" for a new game, and offers Continue if there is a save.

local Title: Behaviour = { fields = { latest = "" } }

function Title:start()
    game.list_saves()
    local saves = wait("saves_listed")
    if saves[1] then
        self.latest, self:get_child("continue").widget.visible = saves[1].slot, true
        ui.focus(self:get_child("continue"))
    end
end

function Title:update()
    local camera = self:get_child("camera")
    camera.position = vector.create(3 + 3 * math.sin(game.time * 0.1), 4.2, 21)
    camera:look_at(vector.create(0, 4.4, -6))
end

local function next_language(): string
    local languages = settings.languages()
    for index, language in languages do
        if language.code == settings.language then
            return languages[index % #languages + 1].code
        end
    end
    return languages[1].code
end

function Title:on_signal(name: string, button: any)
    if name ~= "clicked" then
        return
    elseif button.name == "begin" then
        signal.send("begun")
        self:despawn()
    elseif button.name == "continue" then
        game.load(self.latest)
    elseif button.name == "online" then
        world.query("pause_menu")[1]:open(1, "online")
    elseif button.name == "language" then
        settings.change({ language = next_language() })
    elseif button.name == "quit" then
        game.quit()
    end
end

return Title
