--!strict
-- Asks a new hero's player for a name.

local NameCard: Behaviour = { fields = { hero = field.entity } }

function NameCard:start()
    self:get_child("name").widget.placeholder = self.hero.hero_name
end

function NameCard:on_signal(name: string)
    if name == "submitted" or name == "clicked" then
        self.hero.hero_name = string.match(self:get_child("name").widget.text, "^%s*(.*%S)") or self.hero.hero_name
        self.hero:close()
    end
end

return NameCard
