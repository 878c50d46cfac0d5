--!strict
-- Pauses the game on Escape or Start, and shows the pages of pause_pages.lua. It wants an entity of its own.
local Menu = require("menu_parts")
local pages = require("pause_pages")

local PauseMenu: Behaviour = {
    -- Early, to see whether the mouse was captured before anything else answers the same key.
    order = -1000,
    runs_in_pause = true,
    fields = {
        keys = { "escape", "pad_start" }, -- what opens it
        -- How many slots there are to save in.
        slots = 6,
        -- The actions that a player can rebind; with none, all.
        actions = {},
        -- Whether the settings have the speed and direction of looking by mouse.
        mouse_look = true,

        -- Kept up by this script.
        -- The name of the page that shows, or "" while the menu is closed.
        page = "",
        screen = field.entity,
        notice = field.entity,
        -- What pages keep while the menu is open.
        memo = {},
        was_captured = false,
        was_paused = false,
    },
}

local NOTICE_SECONDS = 3

function PauseMenu:start()
    -- The menu outlives its scene, so a later scene's own would be a second one.
    if world.query("pause_menu")[1] ~= self then
        self:detach()
    end
end

function PauseMenu:update()
    local page: any = pages[self.page]
    for _, key in self.keys do
        if not input.pressed(key) then
            continue
        elseif not page then
            self:open()
        elseif key ~= "escape" then
            self:close()
        end
        return
    end
    if page and page.update then
        pages[self.page].update(self)
    end
end

function PauseMenu:open()
    if self.page == "" then
        self.was_captured, self.was_paused = input.captured, game.paused
        input.capture(false)
        game.pause()
        self:show("main")
        signal.send("menu_opened")
    end
end

function PauseMenu:close()
    if self.page ~= "" then
        self.screen:despawn()
        self.page, self.screen, self.memo = "", nil, {}
        input.capture(self.was_captured)
        if not self.was_paused then
            game.resume()
        end
        signal.send("menu_closed")
    end
end

-- Coming back from a page, the focus is on the button that led to it.
function PauseMenu:show(name: string)
    local page, before = pages[name], self.page
    if self.screen then
        self.screen:despawn()
    end
    local screen, card = Menu.screen(self, page.title, page.width or 640)
    self.page, self.screen = name, screen
    page.build(self, card)
    local way_in = before ~= "" and card:find(before)
    if way_in then
        ui.focus(way_in)
    end
end

function PauseMenu:go_back()
    local back = pages[self.page].back
    if back then
        self:show(back)
    else
        self:close()
    end
end

-- The menu closes first, so that the save is of the game and not of the menu.
function PauseMenu:save(slot: string)
    self:close()
    local is_saved, _, is_loaded = wait(game.save(slot))
    if is_saved and not is_loaded then
        self:tell(ui.translate("menu-saved", { slot = Menu.slot(slot) }))
    end
end

function PauseMenu:tell(text: string)
    self:cancel("hide_notice")
    self:hide_notice()
    self.notice = Menu.notice(self, text)
    self:after(NOTICE_SECONDS, "hide_notice")
end

function PauseMenu:hide_notice()
    if self.notice then
        self.notice:despawn()
        self.notice = nil
    end
end

local function is_on_screen(menu: Entity, widget: any): boolean
    while widget and widget.alive and widget ~= menu.screen do
        widget = widget.parent
    end
    return widget == menu.screen
end

function PauseMenu:on_signal(name: string, data: any, from: Entity?)
    local page: any = pages[self.page]
    if name == "save_failed" or name == "load_failed" then
        local key = if name == "save_failed" then "menu-save-failed" else "menu-load-failed"
        self:tell(ui.translate(key, { slot = Menu.slot(data.slot) }))
    elseif not page or (from and not is_on_screen(self, from)) then
        return
    elseif name == "cancelled" or (name == "clicked" and data.name == "back") then
        self:go_back()
    elseif name == "clicked" and pages[data.name] then
        self:show(data.name)
    elseif page.on and page.on[name] then
        page.on[name](self, data, from)
    end
end

-- An edited page shows at once.
function PauseMenu:on_reload()
    if pages[self.page] then
        self:show(self.page)
    end
end

return PauseMenu
