--!strict
-- Puts a room's caption on the screen as the player comes in.

local Room: Behaviour = { fields = { about = "" } }

function Room:on_enter(_other: Entity)
    local caption = world.find("caption")
    if caption then
        caption.text.text = self.about
    end
end

return Room
