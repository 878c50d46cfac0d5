--!strict
-- The camera of the title screen and the cutscenes, and what is drawn over it.
local Film: Behaviour =
    { fields = { top_bar = field.entity, bottom_bar = field.entity, curtain = field.entity, rain = field.entity } }

type Shot = { seconds: number, from: vector, to: vector, at_first: vector, at_last: vector }

-- Cuts to one of shots.lua, and plays it.
function Film:track(shot: Shot)
    self:teleport(shot.from)
    local steps = shot.seconds // game.dt
    for step = 0, steps do
        local share = (1 - math.cos(math.pi * step / steps)) / 2
        self.position = shot.from + (shot.to - shot.from) * share
        self:look_at(shot.at_first + (shot.at_last - shot.at_first) * share)
        wait()
    end
end

-- Frames a cutscene in black bars until it is over, or the player skips it.
function Film:show(cutscene: Task)
    self:set_bars(1)
    self:flash("#02030a", 0.6)
    repeat
        wait()
    until cutscene.done or input.pressed("skip")
    cutscene:cancel()
    self:cancel("track")
    self.rain.emitter.emitting = false
    self:set_bars(0)
    self:flash("#02030a", 0.6)
end

function Film:set_bars(opacity: number)
    self.top_bar.widget.opacity, self.bottom_bar.widget.opacity = opacity, opacity
end

-- Covers the view in a colour, which then clears.
function Film:flash(color: string, seconds: number)
    self.curtain.widget.color, self.curtain.widget.opacity = color, 1
    self.curtain:tween("widget.opacity", 0, seconds, "quad_out")
end

function Film:lightning()
    self:flash("#dce6ffd0", 0.7)
    audio.play("sounds/thunder")
end

return Film
