--!strict
-- Processors differ in the bits of the NaN that they make, so the functions that show a number's bits write just one.
local nans = {}

local NAN: number = string.unpack("<d", "\0\0\0\0\0\0\248\127")
local writef32, writef64, pack = buffer.writef32, buffer.writef64, string.pack

function nans.writef32(bytes: buffer, offset: number, value: number)
    writef32(bytes, offset, if value == value then value else NAN)
end

function nans.writef64(bytes: buffer, offset: number, value: number)
    writef64(bytes, offset, if value == value then value else NAN)
end

function nans.pack(format: string, ...: unknown): string
    local values = table.pack(...)
    for index = 1, values.n do
        if type(values[index]) == "number" and values[index] ~= values[index] then
            values[index] = NAN
        end
    end
    return pack(format, table.unpack(values, 1, values.n))
end

return nans
