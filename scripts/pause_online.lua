--!strict
-- The pause menu's lobby: its page for hosting a game, and for joining one.
local Menu = require("menu_parts")

local pages: any = {}

pages.online = { title = "menu-online", width = 560, back = "main", on = {} }

-- The rows come with the answer.
function pages.online.build(_menu: Entity, card: Entity)
    Menu.add(card, "rows", { flow = "column" })
    online.read()
end

local function show_choices(menu: Entity, rows: Entity, status: OnlineStatus)
    local host = Menu.button(rows, "host", "menu-host")
    Menu.note(rows, "menu-join-note", 0)
    local code =
        Menu.add(rows, "code", { kind = "field", message = "menu-code", text = menu.memo.code, max_length = 64 })
    if not status.has_relay then
        Menu.add(
            rows,
            "address",
            { kind = "field", message = "menu-address", text = menu.memo.address, max_length = 200 }
        )
    end
    if status.problem then
        Menu.note(rows, "menu-online-problem", 0).widget.values = { problem = status.problem }
    end
    Menu.buttons(rows, { "back", "menu-back" }, { "join", "menu-join" })
    ui.focus(if menu.memo.code then code else host)
end

local function show_invitation(rows: Entity, status: OnlineStatus)
    local note = if status.port then "menu-hosting-on-port" else "menu-hosting"
    Menu.note(rows, note, 0).widget.values = { port = tostring(status.port) }
    Menu.add(rows, "invitation", { text = status.code, text_size = 44, align = "center", padding = { 0, 12 } })
    if status.problem then
        Menu.note(rows, "menu-online-problem", 0).widget.values = { problem = status.problem }
    end
    Menu.add(rows, "players", { text = "menu-players", values = { count = #game.players }, align = "center" })
    Menu.buttons(rows, { "copy", "menu-copy-code" }, { "close", "menu-stop-hosting" })
    ui.focus(Menu.button(rows, "play", "menu-resume"))
end

function pages.online.on.online_changed(menu: Entity, status: OnlineStatus)
    menu.screen:find("rows"):despawn()
    local rows = Menu.add(menu.screen:find("card"), "rows", { flow = "column" })
    if status.status == "hosting" then
        show_invitation(rows, status)
    elseif status.status == "joining" then
        Menu.note(rows, "menu-joining", 0)
        ui.focus(Menu.button(rows, "close", "menu-cancel"))
    else
        show_choices(menu, rows, status)
    end
end

function pages.online.on.player_joined(menu: Entity)
    local players = menu.screen:find("players")
    if players then
        players.widget.values = { count = #game.players }
    end
end

pages.online.on.player_left = pages.online.on.player_joined

local function join(menu: Entity)
    local code, address = menu.screen:find("code"), menu.screen:find("address")
    menu.memo.code, menu.memo.address = code.widget.text, address and address.widget.text
    if address and menu.memo.address == "" and menu.memo.code ~= "" then
        ui.focus(address)
    elseif not pcall(online.join, menu.memo.code, menu.memo.address) then
        -- That was no code.
        ui.focus(code)
    end
end

pages.online.on.submitted = join

function pages.online.on.clicked(menu: Entity, button: any)
    if button.name == "host" then
        online.host()
    elseif button.name == "join" then
        join(menu)
    elseif button.name == "copy" then
        input.copy(menu.screen:find("invitation").widget.text)
    elseif button.name == "close" then
        online.close()
    else
        menu:close()
    end
end

return pages
