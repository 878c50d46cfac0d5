--!strict
-- The pause menu's pages for saving and loading.
local Menu = require("menu_parts")

local pages: any = {}

local UNITS: { { any } } = { { "days", 86400 }, { "hours", 3600 }, { "minutes", 60 } }

local function ago(seconds: number): string
    for _, unit in UNITS do
        local count = seconds // unit[2]
        if count > 0 then
            return ui.translate(`menu-{unit[1]}-ago`, { count = count })
        end
    end
    return ui.translate("menu-just-now")
end

local function title(slot: string): string
    local number = tonumber(string.match(slot, "^slot (%d%d?%d?)$") or "")
    return if number then ui.translate("menu-slot-title", { number = number }) else Menu.words(slot)
end

local function build(_menu: Entity, card: Entity)
    Menu.add(card, "list", { kind = "list" })
    Menu.buttons(card, { "back", "menu-back" })
    game.list_saves()
end

pages.save = { title = "menu-save", width = 560, back = "main", build = build, on = {} }

function pages.save.on.saves_listed(menu: Entity, saves: any)
    local ages, items = {}, {}
    for _, save in saves do
        ages[save.slot] = save.age
    end
    for number = 1, menu.slots do
        local age = ages[`slot {number}`]
        items[number] = { text = title(`slot {number}`), detail = if age then ago(age) else ui.translate("menu-empty") }
    end
    menu.memo.ages, menu.screen:find("list").widget.items = ages, items
end

function pages.save.on.chosen(menu: Entity, row: any)
    local slot = `slot {row.value}`
    if menu.memo.ages[slot] then
        menu.memo.slot = slot
        menu:show("overwrite")
    else
        menu:save(slot)
    end
end

pages.overwrite = { title = "menu-replace-title", width = 480, back = "save", on = {} }

function pages.overwrite.build(menu: Entity, card: Entity)
    local slot = menu.memo.slot
    Menu.note(card, "menu-replace-note", 0).widget.values = { slot = title(slot), age = ago(menu.memo.ages[slot]) }
    Menu.buttons(card, { "back", "menu-keep" }, { "confirm", "menu-replace" })
end

function pages.overwrite.on.clicked(menu: Entity)
    menu:save(menu.memo.slot)
end

pages.load = { title = "menu-load", width = 560, back = "main", build = build, on = {} }

function pages.load.on.saves_listed(menu: Entity, saves: any)
    local items = {}
    for index, save in saves do
        items[index] = { text = title(save.slot), detail = ago(save.age) }
    end
    local list = menu.screen:find("list").widget
    menu.memo.saves, list.items, list.message = saves, items, "menu-no-saves"
    if #saves == 0 then
        ui.focus(menu.screen:find("back"))
    end
end

function pages.load.on.chosen(menu: Entity, row: any)
    game.load(menu.memo.saves[row.value].slot)
end

return pages
