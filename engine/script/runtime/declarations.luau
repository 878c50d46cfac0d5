--!strict
-- What a behaviour's script declares: its fields, its order and its callbacks.
local _native: any, core: any, entities: any, behaviours: any = ...

-- Stand-ins for a default that Lua cannot write: they tell scene files what the field holds.
behaviours.field = table.freeze({
    entity = table.freeze({}),
    entities = table.freeze({}),
    vectors = table.freeze({}),
    any = table.freeze({}),
})
local field: any = behaviours.field

-- Returns what `behaviours.install` takes; then, for scenes and prefabs to be checked against, an example
-- of each field, its other names, and the shared ones.
function behaviours.declarations(module: any, an_entity: any): (any, any, { string }, any)
    local examples, members = {}, {}
    local stand_ins: any = {
        [field.entity] = an_entity,
        [field.entities] = { an_entity },
        [field.vectors] = { vector.zero },
    }
    local fields: any, order = core.member(module, "fields") or {}, core.member(module, "order") or 0
    local runs_in_pause = core.member(module, "runs_in_pause") or false
    core.expect(type(fields) == "table", "fields", "a table of defaults", fields)
    core.expect(type(order) == "number", "order", "a number", order)
    core.expect(type(runs_in_pause) == "boolean", "runs_in_pause", "true or false", runs_in_pause)
    local own: any = { fields = {}, defaults = {}, order = order, runs_in_pause = runs_in_pause }
    for name, default in next, fields do
        core.expect(type(name) == "string", "fields", "names with their defaults, as { speed = 1 }", default)
        local is_any = rawequal(default, field.any)
        own.fields[name] = true
        own.defaults[name] = if is_any or rawequal(default, field.entity) then nil else core.copy(default)
        examples[name] = if is_any then {} else { stand_ins[default] or default }
    end
    for name, value in next, module do
        if entities.CALLBACKS[name] then
            core.expect(type(value) == "function", name, "a function", value)
        elseif type(name) == "string" and not entities.DECLARATIONS[name] and string.sub(name, 1, 2) ~= "__" then
            table.insert(members, name)
        end
    end
    return own, examples, members, core.member(module, "shared") or {}
end

return {}
