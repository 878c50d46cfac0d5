--!strict
-- Asks a new hero's player for a name.
local child = require("child")

local NameCard: Behaviour = { fields = { hero = field.entity } }

function NameCard:start()
    child(self, "name").widget.placeholder = self.hero.hero_name
end

function NameCard:on_signal(name: string)
    if name == "submitted" or name == "clicked" then
        self.hero.hero_name = string.match(child(self, "name").widget.text, "^%s*(.*%S)") or self.hero.hero_name
        self.hero:close()
    end
end

return NameCard
