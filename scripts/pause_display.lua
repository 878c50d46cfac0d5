--!strict
-- The pause menu's page for full screen, the window's size, vsync and the render scale.
local Menu = require("menu_parts")

local pages: any = {}

local SIZES = { { 960, 540 }, { 1280, 720 }, { 1600, 900 }, { 1920, 1080 }, { 2560, 1440 }, { 3840, 2160 } }

local function describe(size: { number }): string
    return `{size[1]} × {size[2]}`
end

local function nearest_size(width: number): number
    for index, size in SIZES do
        if size[1] >= width then
            return index
        end
    end
    return #SIZES
end

pages.display = { title = "menu-display", back = "settings", on = {} }

-- The rows come with the answer, which says whether there is a window at all.
function pages.display.build(menu: Entity)
    menu.memo.window_size = nil
    settings.player(menu.opener).read_display()
end

function pages.display.on.display_read(menu: Entity, display: Display)
    local card = menu.screen:find("card")
    local fullscreen = card:find("fullscreen")
    if fullscreen then
        fullscreen.widget.on = display.fullscreen
        return
    end
    ui.focus(Menu.add(card, "fullscreen", { kind = "toggle", text = "menu-fullscreen", on = display.fullscreen }))
    if not display.in_browser then
        Menu.add(card, "window_size", {
            kind = "slider",
            text = "menu-window-size",
            min = 1,
            max = #SIZES,
            step = 1,
            value = nearest_size(display.window_size[1]),
            detail = describe(display.window_size),
        })
        Menu.add(card, "vsync", { kind = "toggle", text = "menu-vsync", on = display.vsync })
    end
    local percent = math.round(display.render_scale * 100)
    Menu.add(card, "render_scale", {
        kind = "slider",
        text = "menu-render-scale",
        min = 25,
        max = 100,
        step = 5,
        value = percent,
        detail = `{percent}%`,
    })
    Menu.buttons(card, { "back", "menu-back" })
end

function pages.display.on.changed(menu: Entity, data: any, widget: Entity)
    if data.name == "window_size" then
        menu.memo.window_size = SIZES[data.value]
        widget.widget.detail = describe(SIZES[data.value])
    elseif data.name == "render_scale" then
        widget.widget.detail = `{math.round(data.value)}%`
        settings.player(menu.opener).change({ render_scale = data.value / 100 })
    else
        local change: any = { [data.name] = data.value }
        settings.player(menu.opener).change(change)
    end
end

-- A window that changed size during a drag would move the slider from under the pointer.
function pages.display.update(menu: Entity)
    if menu.memo.window_size and not menu.screen:find("window_size").widget.pressed then
        settings.player(menu.opener).change({ window_size = menu.memo.window_size })
        menu.memo.window_size = nil
    end
end

return pages
