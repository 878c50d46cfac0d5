--!strict
-- The loops that move values between Lua tables and a buffer. Compiled, they take a few nanoseconds a value,
-- several times less than the same through Lua's C interface.
local bulk: any = {}

-- Anything but a vector goes as NaN, which the engine refuses.
local INVALID = vector.create(0 / 0, 0, 0)

local function put(bytes: buffer, offset: number, value: vector)
    buffer.writef32(bytes, offset, value.x)
    buffer.writef32(bytes, offset + 4, value.y)
    buffer.writef32(bytes, offset + 8, value.z)
end

function bulk.pack_positions(entities: { any }, count: number, bytes: buffer)
    for index = 1, count do
        local value = rawget(entities[index], "position")
        put(bytes, (index - 1) * 12, if type(value) == "vector" then value else INVALID)
    end
end

function bulk.pack_vectors(values: { any }, count: number, bytes: buffer)
    for index = 1, count do
        local value = values[index]
        put(bytes, (index - 1) * 12, if type(value) == "vector" then value else INVALID)
    end
end

function bulk.unpack_vectors(values: { any }, count: number, bytes: buffer)
    for index = 1, count do
        local at = (index - 1) * 12
        values[index] = vector.create(buffer.readf32(bytes, at), buffer.readf32(bytes, at + 4), buffer.readf32(bytes, at + 8))
    end
end

function bulk.pack_numbers(values: { any }, count: number, bytes: buffer)
    for index = 1, count do
        local value = values[index]
        buffer.writef64(bytes, (index - 1) * 8, if type(value) == "number" then value else 0 / 0)
    end
end

function bulk.unpack_numbers(values: { any }, count: number, bytes: buffer)
    for index = 1, count do
        values[index] = buffer.readf64(bytes, (index - 1) * 8)
    end
end

return bulk
