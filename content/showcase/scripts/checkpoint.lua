--!strict
-- Where a fall brings the hero back to. One with a `title` begins a chapter: it sends "chapter", and saves the game.
local Checkpoint: Behaviour = { fields = { title = "", goal = "", reached = false } }

function Checkpoint:on_enter(hero: Entity)
    hero.haven = self
    if self.reached or self.title == "" then
        return
    end
    self.reached = true
    if not hero.is_free then
        wait("hero_freed")
    end
    signal.send("chapter", { title = self.title, goal = self.goal })
    local is_saved = wait(game.save("checkpoint"))
    if is_saved then
        signal.send("checkpoint_saved")
    end
end

return Checkpoint
