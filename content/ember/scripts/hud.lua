--!strict
-- One player's health, purse, goals, keys and notices, and the labels that follow their hero.
local Party = require("party")
local Quests = require("quests")

local items = game.read("data/items.toml")

local Hud: Behaviour = { fields = { hero = field.entity, goals_shown = field.any } }

local NOTICE_SECONDS = 4
local MOST_NOTICES = 3

function Hud:start()
    self.hero:get_child("prompt").widget.player = self.hero.player
    self:every(0.1, "refresh")
    self:refresh()
end

function Hud:refresh()
    local hero = self.hero
    local at_hand = hero.at_hand and hero.at_hand.alive and hero.at_hand.usable
    hero:get_child("panels").widget.visible = not Party.is_held
    hero:get_child("hero_name").widget.text = hero.hero_name
    hero:get_child("health").widget.value = hero:health_left() / hero:full_health()
    hero:get_child("coins").widget.text = tostring(Party.stash:count("coin"))
    hero:get_child("draughts").widget.text = tostring(hero.inventory:count("draught"))
    hero:get_child("flame_key").widget.opacity = if hero:has_flame() then 1 else 0.35
    hero:get_child("keys").widget.visible = not hero.screen
    local prompt, tag = hero:get_child("prompt").widget, hero:get_child("name_tag").widget
    prompt.visible, prompt.message = if at_hand then true else false, if at_hand then at_hand.prompt else ""
    tag.text, tag.visible = hero.hero_name, #game.players > 1 and hero:has_tag("present") and not Party.is_held
    self:show_goals()
end

function Hud:show_goals()
    local goals, summary = Quests.goals(), ""
    for _, goal in goals do
        summary ..= `{goal.message} {goal.count} `
    end
    if summary == self.goals_shown then
        return
    end
    self.goals_shown = summary
    local list = self:get_child("goals")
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
    local list = self:get_child("notices")
    local notice = world.spawn({ prefab = "ui/notice", parent = list })
    local words, picture = notice:get_child("words").widget, notice:get_child("icon").widget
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
