--!strict
local Probe: Behaviour = {
    runs_in_pause = true,
    fields = { walked = false, from = vector.zero, saves = {}, touches = 0, looked = 0, typed = "", pad = false },
}

function Probe:update()
    local hero, menu = world.query("character")[1], world.query("pause_menu")[1]
    if hero and input.pressed("d") then
        self.from = hero.position
    elseif hero and input.released("d") then
        self.walked = vector.magnitude(hero.position - self.from) > 0.5
    end
    self.touches = math.max(self.touches, #input.touches)
    self.looked += if input.captured then math.abs(input.movement.x) else 0
    self.typed = string.sub(self.typed .. input.text .. input.pasted, -40)
    self.pad = self.pad or input.held("pad_y")
    if input.pressed("f1") then
        game.list_saves()
        local size, story, focus = input.window_size, world.find("story"), ui.focused
        local is_ready = hero ~= nil and (not story or story.stage == "playing")
        local area = focus and ui.area(focus)
        local corner = if area then area.position else vector.zero
        print(
            `state ready={is_ready} walked={self.walked} page={menu and menu.page} focus={corner.x},{corner.y}`,
            `newest={self.saves[1] and self.saves[1].slot}`,
            `size={size.x}x{size.y} touches={self.touches} looked={self.looked > 0} pad={self.pad} typed={self.typed}`
        )
    elseif input.released("f2") then
        game.load(self.saves[1].slot)
    elseif input.pressed("f3") then
        input.set_typing(not input.typing)
    end
end

function Probe:start()
    game.list_saves()
end

function Probe:on_signal(name: string, data: any)
    if name == "saves_listed" then
        self.saves = data
    end
end

return Probe
