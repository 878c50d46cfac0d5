--!strict
-- A script sees an entity as one table that holds its behaviours' fields, and whose metatable finds the rest.
local core = require("./core")
local errors = require("./errors")
local native = require("./native")
local scripts = require("./scripts")
local tables = require("./tables")
local types = require("./types")

type Class = types.Class
type Entity = types.Entity
type Table = types.Table

local DECLARATIONS, CALLBACKS, member = scripts.DECLARATIONS, scripts.CALLBACKS, tables.member

-- Only an entity's table has a number here, so this also tests whether a value is one.
local ids = setmetatable({}, { [native.WEAK_MODE_KEY] = "k" }) :: { [unknown]: number }
local living: { [number]: Entity } = {}
-- While a script holds a despawned entity's table, that table is the one to hand out for it.
local dead = setmetatable({}, { [native.WEAK_MODE_KEY] = "v" }) :: { [number]: Entity }
-- Only a living entity has a class.
local classes: { [Entity]: Class } = {}
local NO_CLASS: Class = { names = {}, called = {}, modules = {}, fields = {} }
-- `globals` and Rust put the engine's own methods here. A behaviour's method of the same name goes first.
local methods: Table = {}
local EntityMeta = { __metatable = "entity" }

local entities =
    { ids = ids, living = living, classes = classes, NO_CLASS = NO_CLASS, methods = methods, meta = EntityMeta }

-- A view shows a component, or a table inside one, as in `self.light`. It holds only an entity and a path, so it never
-- goes stale.
local ViewMeta = { __metatable = "part" }
local ENTITY, PATH = 1, 2

local function read(entity: unknown, path: string): unknown
    local value, is_table = native.get(ids[entity], path)
    return if is_table then setmetatable({ entity, path }, ViewMeta) else value
end

function ViewMeta.__index(view: Table, key: unknown): unknown
    return read(rawget(view, ENTITY), `{rawget(view, PATH)}.{key}`)
end

function ViewMeta.__newindex(view: Table, key: unknown, value: unknown)
    native.set(ids[rawget(view, ENTITY)], `{rawget(view, PATH)}.{key}`, value)
end

function ViewMeta.__eq(a: Table, b: Table): boolean
    return rawget(a, ENTITY) == rawget(b, ENTITY) and rawget(a, PATH) == rawget(b, PATH)
end

function ViewMeta.__tostring(view: Table): string
    return `{rawget(view, PATH)} of {rawget(view, ENTITY)}`
end

core.register_metatable(ViewMeta)

-- The results are a method or constant of the first of the class's behaviours that has it, and its place in `called`.
local function member_of(class: Class, key: unknown): (unknown, number?)
    for index, module in class.modules do
        local value = module and member(module, key)
        if module and value ~= nil and not DECLARATIONS[key] then
            return value, index
        end
    end
    return nil, nil
end
entities.member_of = member_of

local function index_despawned(entity: Entity, key: unknown): unknown
    local despawned = core.state.remains[entity]
    if key == "alive" then
        return false
    elseif key == "id" then
        return ids[entity]
    elseif despawned and despawned.values[key] ~= nil then
        return despawned.values[key]
    end
    local value = despawned and member_of(scripts.class_of(despawned.behaviours), key) or methods[key]
    if value == nil and type(key) == "string" then
        local name = despawned and despawned.values.name
        core.now.missed = `\`{key}\` of {if name and name ~= "" then `"{name}"` else `entity {ids[entity]}`}`
    end
    return value
end

function EntityMeta.__index(entity: Entity, key: unknown): unknown
    local class = classes[entity]
    if not class then
        return index_despawned(entity, key)
    end
    local value = member_of(class, key)
    if value ~= nil or class.fields[key] then
        return value
    elseif key == "alive" then
        return true
    end
    return methods[key] or (if native.property_names[key] then read(entity, key :: string) else nil)
end

function EntityMeta.__newindex(entity: Entity, key: unknown, value: unknown)
    local class = classes[entity]
    if not class then
        errors.raise(`cannot set {errors.tostring(key)}: {tostring(entity)}; test \`alive\` first`)
    elseif type(key) ~= "string" then
        errors.raise(`an entity's fields have names; {errors.describe(key)} is not one`)
    elseif not class.fields[key] and native.property_names[key] then
        native.set(ids[entity], key, value)
    elseif not class.fields[key] and CALLBACKS[key] and member_of(class, key) ~= nil then
        errors.raise(`cannot set {key} of {tostring(entity)}: the engine calls the script's own, and would ignore this`)
    else
        rawset(entity, key, value)
    end
end

function EntityMeta.__tostring(entity: Entity): string
    return if classes[entity] then native.describe(ids[entity]) else `entity {ids[entity]} (despawned)`
end

-- Each entity has one table. If it has none yet, that is `empty`, or else a new one.
function entities.handle(id: number, alive: boolean, empty: Table?): Entity
    local entity = living[id] or dead[id]
    if not entity then
        entity = (setmetatable(empty or {}, EntityMeta) :: unknown) :: Entity
        ids[entity] = id
        if alive then
            living[id], classes[entity] = entity, NO_CLASS
        else
            dead[id] = entity
        end
    end
    return entity
end

-- The handler of a later event may ask what the entity was, so its fields and `properties` stay readable for a tick.
function entities.mark_despawned(entity: Entity, properties: Table)
    for key, value in next, entity do
        properties[key] = value
    end
    local names = table.clone(classes[entity].names)
    core.state.remains[entity] = { tick = core.now.tick, values = properties, behaviours = names }
    table.clear(entity)
    local id = ids[entity]
    living[id], classes[entity], dead[id] = nil, nil, entity
end

function entities.forget_despawned()
    local all, tick = core.state.remains, core.now.tick
    core.now.missed = false
    for entity, despawned in all do
        if despawned.tick < tick then
            all[entity] = nil
        end
    end
end

-- The tables that a snapshot was decoded into replace all those known so far.
function entities.import(alive: { [number]: Entity }, despawned: { [number]: Entity })
    table.clear(living)
    table.clear(dead)
    table.clear(classes)
    table.clear(ids)
    for id, entity in alive do
        ids[entity], living[id], classes[entity] = id, entity, NO_CLASS
    end
    for id, entity in despawned do
        ids[entity], dead[id] = id, entity
    end
end

-- Rewritten scripts call this before they set the `position` of any table to a value that may not be one.
function entities.check_position(target: Entity, value: unknown)
    if classes[target] and not (type(value) == "vector" and vector.dot(value, value) < 1e18) then
        native.set(ids[target], "position", value)
        errors.raise(`position of {tostring(target)}: expected a vector, got {errors.describe(value)}`)
    end
end

-- A method that needs a living entity calls this first.
function entities.check(entity: Entity, method: string)
    if not ids[entity] then
        errors.raise(`call this with a colon, as in self:{method}()`)
    elseif not classes[entity] then
        errors.raise(`cannot call {method}: {tostring(entity)}; test \`alive\` first`)
    end
end

function entities.has_tag(entity: Entity, tag: string): boolean
    return table.find((entity.tags or {}) :: { string }, tag) ~= nil
end

function entities.despawn(entity: Entity)
    if classes[entity] or not ids[entity] then
        native.despawn(entity)
    end
end

return entities
