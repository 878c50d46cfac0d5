--!strict
-- What the title screen and the ending share: fading in, and the buttons of prefabs/card.toml.
local Card: Behaviour = { fields = {} }

function Card:start()
    input.capture(false)
    self:tween("widget.opacity", 1, 0.8, "sine_out")
end

function Card:on_signal(name: string, button: any)
    if name == "scene_loaded" then
        -- The gallery has had the mouse meanwhile.
        input.capture(false)
    end
    if name ~= "clicked" then
        return
    end
    audio.play("sounds/knock", { group = "interface", volume = 0.5, pitch = 1.6 })
    if button.name == "gallery" then
        world.load_scene("gallery")
    elseif button.name == "quit" then
        game.quit()
    end
end

return Card
