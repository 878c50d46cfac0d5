--!strict
-- The game's own entity, which outlives scenes: it keeps the pause menu, and the way to the gallery and back.
local Main: Behaviour = {
    fields = {
        ended = false,
        -- The save that holds the harbour while the player is in the gallery.
        bookmark = "before the gallery",
        has_bookmark = false,
    },
}

local ACTIONS = { "move_forward", "move_back", "strafe_left", "strafe_right", "jump", "run", "fire", "use", "aim" }

function Main:start()
    world.spawn({ prefab = "pause_menu", behaviours = { pause_menu = { actions = ACTIONS } } })
end

function Main:visit_gallery()
    -- Only a game under way is worth coming back to.
    self.has_bookmark = assert(world.find("story")).stage == "playing"
    if self.has_bookmark then
        local is_saved, _, is_loaded = wait(game.save(self.bookmark))
        if is_loaded or not is_saved then
            return
        end
    end
    world.load_scene("gallery")
end

function Main:leave_gallery()
    if self.has_bookmark then
        game.load(self.bookmark)
        -- A load that succeeds replaces this task with all the rest.
        wait("load_failed")
    end
    world.load_scene("main")
end

function Main:on_signal(name: string)
    if name == "scene_loaded" then
        self.ended = false
    end
end

return Main
