--!strict
-- What usually happens when something enters this entity's `trigger`. Set any of the fields.
local Trigger: Behaviour = {
    fields = {
        targets = field.entities, -- each is sent `message`, and "MESSAGE:release" when the visitor leaves
        message = "activate", -- the name of that signal
        enter_sound = "", -- played at each entry
        teleport_to = field.entity, -- the visitor is put where this entity is
        next_scene = "", -- loaded at the first entry
    },
}

function Trigger:on_enter(other: Entity)
    self:tell_targets(self.message, other)
    if self.enter_sound ~= "" then
        self:play_sound(self.enter_sound)
    end
    if self.teleport_to and self.teleport_to.alive and other.alive then
        other:teleport(self.teleport_to.world_position)
    end
    if self.next_scene ~= "" then
        world.load_scene(self.next_scene)
    end
end

function Trigger:on_exit(other: Entity)
    self:tell_targets(`{self.message}:release`, other)
end

function Trigger:tell_targets(name: string, visitor: Entity)
    for _, target in self.targets do
        if target.alive then
            target:send(name, visitor)
        end
    end
end

return Trigger
