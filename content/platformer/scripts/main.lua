--!strict
-- The course of the game: which scene follows which, and the score. This entity outlives them all.
local NEXT_SCENE = { title = "meadow", meadow = "cave", cave = "cliffs", cliffs = "ending", ending = "title" }

local Main: Behaviour = {
    fields = {
        sparks = 0, -- collected on this journey
        sparks_in_all = 0, -- in its levels so far
        mishaps = 0, -- times that the flame went out
        ended = false,
        hud = field.entity,
    },
}

function Main:start()
    local menu = { actions = { "move_left", "move_right", "jump" }, slots = 3, mouse_look = false, lobby = true }
    world.spawn({ prefab = "pause_menu", behaviours = { pause_menu = menu } })
    self.hud = world.spawn("hud")
    self.hud:fade(0)
end

function Main:on_signal(name: string)
    if name == "spark_placed" then
        self.sparks_in_all += 1
    elseif name == "spark_taken" then
        self.sparks += 1
    elseif name == "went_out" then
        self.mishaps += 1
    elseif name == "beacon_lit" then
        self.ended = true
    elseif name == "level_done" then
        start(self:go_on())
    end
end

function Main:go_on()
    audio.play("sounds/fanfare")
    wait(0.6)
    wait(self.hud:fade(1))
    world.load_scene(NEXT_SCENE[world.scene_name])
    wait("scene_loaded")
    if world.scene_name == "title" then
        self.sparks, self.sparks_in_all, self.mishaps, self.ended = 0, 0, 0, false
    end
    wait(self.hud:fade(0))
end

return Main
