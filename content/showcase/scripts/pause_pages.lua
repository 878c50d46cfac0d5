--!strict
-- The standard pause menu, with a button that leads to the light gallery and back.
local Menu = require("menu_parts")
local pages, base = extend("pause_pages")

pages.main = table.clone(base.main)
pages.main.on = {}

function pages.main.build(menu: Entity, card: Entity)
    base.main.build(menu, card)
    Menu.button(card, "gallery", if world.scene_name == "gallery" then "Back to the harbour" else "Light gallery")
    local quit = card:get_child("quit")
    quit.widget.order = 1
end

function pages.main.on.clicked(menu: Entity, button: any)
    if button.name ~= "gallery" then
        return
    end
    menu:close()
    world.load_scene(if world.scene_name == "gallery" then "main" else "gallery")
end

return pages
