--!strict
-- The pause menu's pages for saving and loading.
local Menu = require("menu_parts")

local pages: any = {}

local UNITS: { { any } } = { { "day", 86400 }, { "hour", 3600 }, { "minute", 60 } }

local function ago(seconds: number): string
    for _, unit in UNITS do
        local count = seconds // unit[2]
        if count > 0 then
            return `{count} {unit[1]}{if count > 1 then "s" else ""} ago`
        end
    end
    return "Just now"
end

local function build(_menu: Entity, card: Entity)
    Menu.add(card, "list", { kind = "list" })
    Menu.buttons(card, { "back", "Back" })
    game.list_saves()
end

pages.save = { title = "Save", width = 560, back = "main", build = build, on = {} }

function pages.save.on.saves_listed(menu: Entity, saves: any)
    local ages, items = {}, {}
    for _, save in saves do
        ages[save.slot] = save.age
    end
    for number = 1, menu.slots do
        local age = ages[`slot {number}`]
        items[number] = { text = `Slot {number}`, detail = if age then ago(age) else "Empty" }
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

pages.overwrite = { title = "Replace this save?", width = 480, back = "save", on = {} }

function pages.overwrite.build(menu: Entity, card: Entity)
    local slot = menu.memo.slot
    Menu.note(card, `{Menu.words(slot)} was saved {string.lower(ago(menu.memo.ages[slot]))}.`, 1)
    Menu.buttons(card, { "back", "Keep it" }, { "confirm", "Replace" })
end

function pages.overwrite.on.clicked(menu: Entity)
    menu:save(menu.memo.slot)
end

pages.load = { title = "Load", width = 560, back = "main", build = build, on = {} }

function pages.load.on.saves_listed(menu: Entity, saves: any)
    local items = {}
    for index, save in saves do
        items[index] = { text = Menu.words(save.slot), detail = ago(save.age) }
    end
    local list = menu.screen:find("list").widget
    menu.memo.saves, list.items, list.text = saves, items, "Nothing has been saved yet."
    if #saves == 0 then
        ui.focus(menu.screen:find("back"))
    end
end

function pages.load.on.chosen(menu: Entity, row: any)
    game.load(menu.memo.saves[row.value].slot)
end

return pages
