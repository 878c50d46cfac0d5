--!strict
-- These functions raise the errors that scripts get for bad arguments, and show values in their messages.
local native = require("./native")

local errors = {}

function errors.raise(message: string): never
    error(message, 0)
end

-- Luau's own `tostring` would show an address, which differs between runs.
function errors.tostring(value: unknown): string
    local kind = type(value)
    local number = kind ~= "string" and kind ~= "number" and native.object_number(value)
    return if number then string.format("%s: %d", kind, number) else tostring(value)
end

function errors.describe(value: unknown): string
    return if type(value) == "string"
        then string.format("%q", value)
        elseif value == nil then "nothing"
        else errors.tostring(value)
end

function errors.expect(condition: unknown, subject: string, allowed: string, given: unknown)
    if not condition then
        errors.raise(string.format("%s: expected %s, got %s", subject, allowed, errors.describe(given)))
    end
end

return errors
