--!strict
-- An entity as scripts see it: one table that holds its behaviours' fields, and whose metatable finds the rest.
local native: any, core: any = ...

local entities: any = {}

local ids: any = setmetatable({}, { [native.WEAK] = "k" })
local living: any = {}
-- While a script holds a despawned entity's table, that table is the one to hand out for it.
local dead: any = setmetatable({}, { [native.WEAK] = "v" })
-- Entity -> the methods and fields of the behaviours that it has.
local classes: any = {}
local NO_CLASS: any = { names = {}, called = {}, modules = {}, fields = {} }
-- The engine's own methods, which give way to a behaviour's.
local methods: any = {}

entities.ids, entities.living, entities.classes, entities.methods = ids, living, classes, methods
entities.NO_CLASS = NO_CLASS

-- A view of a component, or of a table inside one: `self.light`. It holds no values, so it never goes stale.
local Part: any = core.tag("part", {})
local ENTITY, PATH = 1, 2

local function read(entity: any, path: string): any
    local value, is_table = native.get(ids[entity], path)
    return if is_table then setmetatable({ entity, path }, Part) else value
end

function Part.__index(part: any, key: any): any
    return read(rawget(part, ENTITY), `{rawget(part, PATH)}.{key}`)
end

function Part.__newindex(part: any, key: any, value: any)
    native.set(ids[rawget(part, ENTITY)], `{rawget(part, PATH)}.{key}`, value)
end

function Part.__eq(a: any, b: any): boolean
    return rawget(a, ENTITY) == rawget(b, ENTITY) and rawget(a, PATH) == rawget(b, PATH)
end

function Part.__tostring(part: any): string
    return `{rawget(part, PATH)} of {rawget(part, ENTITY)}`
end

-- A plain copy of what a view shows.
function entities.contents(part: any): any
    return native.copy(part)
end

-- What a script's table says of the behaviour, and its entities do not have.
local DECLARATIONS: any = { fields = true, shared = true, order = true, runs_in_pause = true }
-- Each behaviour of an entity gets these calls, so two may both declare them.
local CALLBACKS: any = {
    start = true,
    update = true,
    late_update = true,
    on_signal = true,
    on_enter = true,
    on_exit = true,
    on_contact = true,
    on_reload = true,
    migrate = true,
}
entities.DECLARATIONS, entities.CALLBACKS = DECLARATIONS, CALLBACKS

local member: any = core.member

-- A method or constant of the first of a class's behaviours that has it, and that one's place in `called`.
local function member_of(class: any, key: any): (any, number?)
    for index, module in class.modules do
        local value = module and member(module, key)
        if module and value ~= nil and not DECLARATIONS[key] then
            return value, index
        end
    end
    return nil, nil
end
entities.member_of = member_of

local Entity: any = { __metatable = "entity" }
entities.meta = Entity

local function index_dead(entity: any, key: any): any
    local remains = core.state.remains[entity]
    if key == "alive" then
        return false
    elseif key == "id" then
        return ids[entity]
    elseif remains and remains.values[key] ~= nil then
        return remains.values[key]
    end
    return remains and member_of(entities.class_named(remains.behaviours), key) or methods[key]
end

function Entity.__index(entity: any, key: any): any
    local class = classes[entity]
    if not class then
        return index_dead(entity, key)
    end
    local value = member_of(class, key)
    if value ~= nil or class.fields[key] then
        return value
    elseif key == "alive" then
        return true
    end
    return methods[key] or (if native.keys[key] then read(entity, key) else nil)
end

function Entity.__newindex(entity: any, key: any, value: any)
    local class = classes[entity]
    if not class then
        core.fail("cannot set %s: %s; test `alive` first", core.tostring(key), tostring(entity))
    elseif type(key) ~= "string" then
        core.fail("an entity's fields have names; %s is not one", core.describe(key))
    elseif not class.fields[key] and native.keys[key] then
        native.set(ids[entity], key, value)
    elseif not class.fields[key] and CALLBACKS[key] and member_of(class, key) ~= nil then
        core.fail(
            "cannot set %s of %s: the engine calls the script's own, and would ignore this",
            key,
            tostring(entity)
        )
    else
        rawset(entity, key, value)
    end
end

function Entity.__tostring(entity: any): string
    return if classes[entity] then native.describe(ids[entity]) else `entity {ids[entity]} (despawned)`
end

-- The one table of the entity with this number. If it has none yet, that is `empty`, or else a new one.
function entities.handle(id: number, alive: boolean, empty: any?): any
    local entity = living[id] or dead[id]
    if not entity then
        entity = setmetatable(empty or {}, Entity)
        ids[entity] = id
        if alive then
            living[id], classes[entity] = entity, NO_CLASS
        else
            dead[id] = entity
        end
    end
    return entity
end

-- The handler of a later event may want to know who this was, so its values stay readable for a tick.
function entities.bury(entity: any, values: any)
    for key, value in next, entity do
        values[key] = value
    end
    local names = table.clone(classes[entity].names)
    core.state.remains[entity] = { tick = core.now.tick, values = values, behaviours = names }
    table.clear(entity)
    local id = ids[entity]
    living[id], classes[entity], dead[id] = nil, nil, entity
end

function entities.forget_remains()
    local remains, tick = core.state.remains, core.now.tick
    for entity, it in remains do
        if it.tick < tick then
            remains[entity] = nil
        end
    end
end

-- Takes the tables that a snapshot was decoded into, by number, in place of all those known so far.
function entities.adopt(alive: any, gone: any)
    table.clear(living)
    table.clear(dead)
    table.clear(classes)
    table.clear(ids)
    for id, entity in alive do
        ids[entity], living[id], classes[entity] = id, entity, NO_CLASS
    end
    for id, entity in gone do
        ids[entity], dead[id] = id, entity
    end
end

-- Rewritten scripts call this before they set any `position` to something that may not be one.
function entities.check_position(target: any, value: any)
    if classes[target] and not (type(value) == "vector" and vector.dot(value, value) < 1e18) then
        native.set(ids[target], "position", value)
        core.fail("position of %s: expected a vector, got %s", tostring(target), core.describe(value))
    end
end

function entities.check(entity: any, method: string)
    if not ids[entity] then
        core.fail("call this with a colon, as in self:%s()", method)
    elseif not classes[entity] then
        core.fail("cannot call %s: %s; test `alive` first", method, tostring(entity))
    end
end

function methods.has_tag(entity: any, tag: string): boolean
    return table.find(entity.tags or {}, tag) ~= nil
end

function methods.despawn(entity: any)
    if classes[entity] or not ids[entity] then
        native.despawn(entity)
    end
end

return entities
