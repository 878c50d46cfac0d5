--!strict
-- Someone to talk to. What they say is a script in conversations/, and their name the message `name-CONVERSATION`.
local space = require("space")

local Speaker: Behaviour = { fields = { conversation = "", turns = true } }

function Speaker:on_signal(name: string, hero: any)
    if name == "used" then
        space.face(hero, self.position)
        if self.turns then
            space.face(self, hero.position)
        end
        hero:open("dialogue", { speaker = self })
    end
end

return Speaker
