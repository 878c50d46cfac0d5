--!strict
-- Goes with `lamp`: the puck that slides into its trigger lights it.
local Hearth: Behaviour = { fields = {} }

function Hearth:on_enter(_puck: Entity)
    self:kindle()
end

return Hearth
