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
        -- Whether it has a lobby, for hosting a game and joining one.
        lobby = false,
        -- The only player who can open it; with 0, any can.
        player = 0,

        -- Kept up by this script.
        -- The player who opened it, and alone sees it.
        opener = 1,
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
    for _, menu in world.query("pause_menu") do
        if menu == self then
            return
        elseif menu.player == self.player then
            self:detach()
            return
        end
    end
end

-- Which of `keys` the player has just pressed.
function PauseMenu:key_of(player: number): string?
    for _, key in self.keys do
        if input.player(player).pressed(key) then
            return key
        end
    end
    return nil
end

function PauseMenu:update()
    local page: any = pages[self.page]
    if page then
        local key = self:key_of(self.opener)
        if key and key ~= "escape" then
            self:close()
        elseif not key and page.update then
            pages[self.page].update(self)
        end
        return
    end
    for _, player in game.players do
        if (self.player == 0 or self.player == player) and self:key_of(player) then
            self:open(player)
        end
    end
end

-- For a player, or else player 1, and at a page such as "online", or else the first.
function PauseMenu:open(player: number?, page: string?)
    if self.page == "" then
        self.opener = player or math.max(self.player, 1)
        self.was_captured, self.was_paused = input.player(self.opener).captured, game.paused
        input.player(self.opener).capture(false)
        game.pause()
        self:show(page or "main")
        signal.send("menu_opened")
    end
end

-- The other players are told why the game stands still.
function PauseMenu:tell_others()
    for _, widget in self.children do
        if widget.name == "paused_by" then
            widget:despawn()
        end
    end
    for _, player in game.players do
        if self.page ~= "" and player ~= self.opener then
            local notice = Menu.notice(self, "menu-paused-by")
            notice.name, notice.widget.player, notice.widget.values = "paused_by", player, { player = self.opener }
        end
    end
end

function PauseMenu:close()
    if self.page ~= "" then
        self.screen:despawn()
        self.page, self.screen, self.memo = "", nil, {}
        input.player(self.opener).capture(self.was_captured)
        self:tell_others()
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
    self.page, self.screen, screen.widget.player = name, screen, self.opener
    self:tell_others()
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
    if name == "player_left" and data == self.opener then
        self:close()
    elseif name == "player_joined" or name == "player_left" then
        self:tell_others()
    elseif (name == "settings_read" or name == "display_read") and (data.player or 1) ~= self.opener then
        return
    end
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
