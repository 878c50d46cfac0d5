--!strict
-- One player's health, purse, goals, keys and notices, and the labels that follow their hero.
local Party = require("party")
local Quests = require("quests")
local child = require("child")

local items = game.read("data/items.toml")

local Hud: Behaviour = { fields = { hero = field.entity, shown = {} } }

local NOTICE_SECONDS = 4
local MOST_NOTICES = 3

function Hud:start()
    child(self.hero, "prompt").widget.player = self.hero.player
    self:every(0.1, "refresh")
    self:refresh()
end

-- Sets a key of a widget below the hero, unless it is as this last set it.
function Hud:set(name: string, key: string, value: any)
    local path = `{name}.{key}`
    if self.shown[path] ~= value then
        self.shown[path] = value
        local widget: any = child(self.hero, name).widget
        widget[key] = value
    end
end

function Hud:refresh()
    local hero = self.hero
    local at_hand = hero.at_hand and hero.at_hand.alive and hero.at_hand.usable
    self:set("panels", "visible", not Party.is_held)
    self:set("hero_name", "text", hero.hero_name)
    self:set("health", "value", hero:health_left() / hero:full_health())
    self:set("coins", "text", tostring(Party.stash:count("coin")))
    self:set("draughts", "text", tostring(hero.inventory:count("draught")))
    self:set("flame_key", "opacity", if hero:has_flame() then 1 else 0.35)
    self:set("keys", "visible", not hero.screen)
    self:set("prompt", "visible", if at_hand then true else false)
    self:set("prompt", "message", if at_hand then at_hand.prompt else "")
    self:set("name_tag", "text", hero.hero_name)
    self:set("name_tag", "visible", #game.players > 1 and hero:has_tag("present") and not Party.is_held)
    self:show_goals()
end

function Hud:show_goals()
    local goals, summary = Quests.goals(), ""
    for _, goal in goals do
        summary ..= `{goal.message} {goal.count} `
    end
    if summary == self.shown.goals then
        return
    end
    self.shown.goals = summary
    local list = child(self, "goals")
    list.widget.visible = #goals > 0
    for _, line in list.children do
        line:despawn()
    end
    for index, goal in goals do
        local color = if index == 1 then "#ffe0a0" else "#d0d8e8"
        local widget = { message = goal.message, values = { count = goal.count or 0 }, text_color = color }
        world.spawn({ parent = list, widget = widget })
    end
end

function Hud:notify(message: string, values: any?, icon: string?)
    local list = child(self, "notices")
    local notice = world.spawn({ prefab = "ui/notice", parent = list })
    local words, picture = child(notice, "words").widget, child(notice, "icon").widget
    words.message, words.values, picture.image, picture.visible = message, values or {}, icon, icon ~= nil
    notice:after(NOTICE_SECONDS, notice.despawn)
    if #list.children > MOST_NOTICES then
        list.children[1]:despawn()
    end
end

function Hud:on_signal(name: string, data: any)
    if name == "notice" then
        self:notify(data.message, data.values)
    elseif name == "found" and (data.hero == self.hero or items[data.item].shared) then
        self:notify(`item-{data.item}`, nil, items[data.item].icon)
    end
end

return Hud
