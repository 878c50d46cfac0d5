--!strict
-- This reads what a behaviour's script declares: its fields, its order and its callbacks.
local errors = require("./errors")
local scripts = require("./scripts")
local tables = require("./tables")
local types = require("./types")

type Table = types.Table

local declarations = {}

-- These placeholders are for a default that Lua cannot write. They tell scene files what the field holds.
local field = table.freeze({
    entity = table.freeze({}),
    entities = table.freeze({}),
    vectors = table.freeze({}),
    any = table.freeze({}),
})
declarations.field = field

-- The first result is for `scripts.install`. Scenes and prefabs are checked against the others: a list with an example
-- of each field's value, the names of the script's other members, and the names that it shares.
function declarations.read(module: Table, an_entity: types.Entity): (types.Declaration, Table, { string }, unknown)
    local examples: Table, members: { string } = {}, {}
    local placeholder_examples: Table = {}
    placeholder_examples[field.entity] = an_entity
    placeholder_examples[field.entities] = { an_entity }
    placeholder_examples[field.vectors] = { vector.zero }
    local fields = (tables.member(module, "fields") or {}) :: Table
    local order = (tables.member(module, "order") or 0) :: number
    local runs_in_pause = (tables.member(module, "runs_in_pause") or false) :: boolean
    errors.expect(type(fields) == "table", "fields", "a table of defaults", fields)
    errors.expect(type(order) == "number", "order", "a number", order)
    errors.expect(type(runs_in_pause) == "boolean", "runs_in_pause", "true or false", runs_in_pause)
    local declared: types.Declaration = { fields = {}, defaults = {}, order = order, runs_in_pause = runs_in_pause }
    declared.hears_spawns = tables.member(module, "on_entity_spawned") ~= nil
    for name, default in next, fields do
        errors.expect(type(name) == "string", "fields", "names with their defaults, as { speed = 1 }", default)
        local is_any = rawequal(default, field.any)
        declared.fields[name] = true
        declared.defaults[name] = if is_any or rawequal(default, field.entity) then nil else tables.copy(default)
        examples[name] = if is_any then {} else { placeholder_examples[default] or default }
    end
    for name, value in next, module do
        if scripts.CALLBACKS[name] then
            errors.expect(type(value) == "function", name :: string, "a function", value)
        elseif type(name) == "string" and not scripts.DECLARATIONS[name] and string.sub(name, 1, 2) ~= "__" then
            table.insert(members, name)
        end
    end
    return declared, examples, members, tables.member(module, "shared") or {}
end

return declarations
