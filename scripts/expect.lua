--!strict
-- Assertions for a pack's tests: `local expect = require("expect")`.
local expect = {}

local function same(a: any, b: any): boolean
    if type(a) ~= "table" or type(b) ~= "table" or getmetatable(a) or getmetatable(b) then
        return a == b
    end
    for key, value in a :: any do
        if not same(value, b[key]) then
            return false
        end
    end
    for key in b :: any do
        if a[key] == nil then
            return false
        end
    end
    return true
end

local function show(value: any): string
    if type(value) ~= "table" or getmetatable(value) then
        return if type(value) == "string" then `"{value}"` else tostring(value)
    end
    local entries = {}
    for key, item in value :: any do
        table.insert(entries, if key == #entries + 1 then show(item) else `{key} = {show(item)}`)
    end
    return `\{ {table.concat(entries, ", ")} }`
end

-- Tables are compared by their contents.
function expect.equal(got: any, wanted: any)
    if not same(got, wanted) then
        error(`expected {show(wanted)}, got {show(got)}`, 2)
    end
end

-- For numbers and vectors; by default within a thousandth.
function expect.near(got: any, wanted: any, tolerance: number?)
    local gap: number = if type(wanted) == "vector" then vector.magnitude(got - wanted) else math.abs(got - wanted)
    if gap ~= gap or gap > (tolerance or 1e-3) then
        error(`expected about {wanted}, got {got}`, 2)
    end
end

-- Calls `body` with the arguments. It must fail, with a message that contains `text`.
function expect.fails(text: string, body: (...any) -> ...any, ...: any)
    local ok: boolean, message: any = pcall(body :: any, ...)
    if ok or not string.find(tostring(message), text, 1, true) then
        error(`expected an error with "{text}", got {if ok then "none" else message}`, 2)
    end
end

return expect
