--!strict
-- This is the Lua half of `extend`, by which a mod changes another pack's script.
local environments = require("./environments")
local errors = require("./errors")
local scripts = require("./scripts")
local types = require("./types")

type Table = types.Table

local patches = {}

-- For each `_G` and library, these are the copies of the library from before each `extend`, with the newest first.
local originals: { [Table]: { [Table]: { Table } } } = {}

-- Only the libraries that were extended in one of these two `_G`s are remembered.
function patches.keep_only(current: Table, newest: Table?)
    for shared in originals do
        if shared ~= current and shared ~= newest then
            originals[shared] = nil
        end
    end
end

-- The results are the table to change and the one to call. A library is changed in place, since its own functions and
-- objects hold it. A behaviour is copied, so that it can run without the mod. The mod can add to the copy's `fields` or
-- replace them, since `inherit_fields` merges them later.
function patches.derive(base: Table): (Table, Table)
    errors.expect(type(base) == "table", "extend", "a script that returns a table", base)
    local derived = table.clone(base)
    if not scripts.is_behaviour(base) and not table.isfrozen(base) then
        local shared = environments.shared()
        originals[shared] = originals[shared] or {}
        originals[shared][base] = { table.clone(base), table.unpack(originals[shared][base] or {}) }
        return base, derived
    end
    derived.fields, derived.shared =
        table.clone((base.fields or {}) :: Table), base.shared and table.clone(base.shared :: Table)
    return derived, base
end

-- The result is the function that the library had under this key before it was extended with the present one.
function patches.original_function(library: Table, key: unknown): unknown
    local libraries = originals[environments.shared()]
    local copies: { Table } = libraries and libraries[library] or {}
    for _, earlier in copies do
        if not rawequal(rawget(earlier, key), rawget(library, key)) then
            return if type(rawget(earlier, key)) == "function" then rawget(earlier, key) else nil
        end
    end
    return nil
end

-- A script that extends another gets those fields of the other that it lacks.
function patches.inherit_fields(module: unknown, base: Table)
    local fields = (type(module) == "table" and rawget(module :: Table, "fields")) :: Table
    if type(fields) == "table" and not table.isfrozen(fields) then
        for name, default in next, (rawget(base, "fields") or {}) :: Table do
            rawset(fields, name, if rawget(fields, name) == nil then default else rawget(fields, name))
        end
    end
end

return patches
