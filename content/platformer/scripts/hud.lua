--!strict
-- The count of sparks, a level's name, and the curtain between scenes. See prefabs/hud.toml.
local Hud: Behaviour = {
    fields = { purse = field.entity, count = field.entity, banner = field.entity, curtain = field.entity },
}

function Hud:update()
    local main = game.pack("platformer") :: Entity
    self.purse.widget.visible = world.scene:has_behaviour("level")
    self.count.widget.text = `{main.sparks}/{main.sparks_in_all}`
end

-- At an opacity of 1 the curtain hides everything.
function Hud:fade(opacity: number)
    wait(self.curtain:tween("widget.opacity", opacity, 0.3))
end

function Hud:announce(text: string)
    self.banner.widget.text = text
    wait(self.banner:tween("widget.opacity", 1, 0.4))
    wait(2)
    wait(self.banner:tween("widget.opacity", 0, 0.6))
end

return Hud
