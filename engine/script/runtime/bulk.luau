--!strict
-- The loops that move values between Lua tables and a buffer. Compiled, they take a few nanoseconds a value,
-- several times less than the same through Lua's C interface.
local bulk: any = {}

-- Anything but a vector goes as NaN, which the engine refuses.
local function put(bytes: buffer, offset: number, value: any)
    if type(value) == "vector" then
        local checked: vector = value
        buffer.writef32(bytes, offset, checked.x)
        buffer.writef32(bytes, offset + 4, checked.y)
        buffer.writef32(bytes, offset + 8, checked.z)
    else
        buffer.writef32(bytes, offset, 0 / 0)
    end
end

function bulk.pack_positions(entities: { any }, count: number, bytes: buffer)
    for index = 1, count do
        put(bytes, (index - 1) * 12, entities[index].position)
    end
end

function bulk.pack_vectors(values: { any }, count: number, bytes: buffer)
    for index = 1, count do
        put(bytes, (index - 1) * 12, values[index])
    end
end

function bulk.unpack_vectors(values: { any }, count: number, bytes: buffer)
    for index = 1, count do
        local at = (index - 1) * 12
        values[index] =
            vector.create(buffer.readf32(bytes, at), buffer.readf32(bytes, at + 4), buffer.readf32(bytes, at + 8))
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
