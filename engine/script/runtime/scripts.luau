--!strict
-- This has the installed code: each behaviour's table and declaration, and the classes that they combine into.
local core = require("./core")
local native = require("./native")
local tables = require("./tables")
local types = require("./types")

type Class = types.Class
type Set<T> = types.Set<T>
type Table = types.Table

-- Each table has the scripts' names as its keys.
export type Code = {
    modules: { [string]: Table },
    declared: { [string]: types.Declaration },
    -- A behaviour has this place in the order of calls.
    ranks: { [string]: number },
    -- A version is the pack's name and a hash, which changes with the script and with those that it requires.
    versions: { [string]: string },
}

local scripts = {}

-- These keys of a script's table describe the behaviour, so its entities do not have them.
local DECLARATIONS: Set<unknown> = { fields = true, shared = true, order = true, runs_in_pause = true }
-- Each behaviour of an entity gets these calls, so two may both declare them.
local CALLBACKS: Set<unknown> = {
    start = true,
    update = true,
    late_update = true,
    on_signal = true,
    on_enter = true,
    on_exit = true,
    on_contact = true,
    on_entity_spawned = true,
    on_reload = true,
    migrate = true,
}
scripts.DECLARATIONS = DECLARATIONS
scripts.CALLBACKS = CALLBACKS

local modules: { [string]: Table } = {}
local declared: { [string]: types.Declaration } = {}
local ranks: { [string]: number } = {}
local versions: { [string]: string } = {}
-- The key is the class's names, joined by line feeds.
local class_cache: { [string]: Class } = {}

function scripts.install(code: Code)
    modules, declared, ranks, versions, class_cache = code.modules, code.declared, code.ranks, code.versions, {}
end

-- A table with fields, or with a callback that is not `ignored`, is a behaviour. Any other is a library.
function scripts.is_behaviour(module: Table, ignored: Set<unknown>?): boolean
    for key in next, CALLBACKS do
        if rawget(module, key) ~= nil and not (ignored and ignored[key]) then
            return true
        end
    end
    return rawget(module, "fields") ~= nil
end

function scripts.module(name: string?): Table?
    return if name then modules[name] else nil
end

function scripts.callback(name: string, key: string): types.Function?
    return (modules[name] and tables.member(modules[name], key)) :: types.Function?
end

function scripts.version(name: string | false): string
    return name and versions[name] or ""
end

-- The result has the scripts whose code is not what it was at the last call, which may have been before a save. A save
-- of format 1 does not say, so there they are the scripts of `new_packs`.
function scripts.take_edited(new_packs: Set<string>): Set<string>
    local edited: Set<string>, earlier = {}, core.basis.versions
    for name, version in versions do
        if if earlier then earlier[name] ~= version else new_packs[string.match(version, "^%S*") :: string] then
            edited[name] = true
        end
    end
    core.basis.versions = table.clone(versions)
    return edited
end

-- A script that is missing has no fields.
function scripts.fields_of(name: string): Set<unknown>
    return if declared[name] then declared[name].fields else {}
end

function scripts.has_field(name: string, key: unknown): boolean
    return declared[name].fields[key] ~= nil
end

-- The result is a copy.
function scripts.defaults_of(name: string): Table
    local defaults: Table = {}
    if declared[name] then
        for key, default in declared[name].defaults do
            defaults[key] = tables.copy(default)
        end
    end
    return defaults
end

function scripts.runs_in_pause(name: string): boolean
    return declared[name] ~= nil and declared[name].runs_in_pause
end

local function is_called_before(a: string, b: string): boolean
    local first, second = ranks[a] or math.huge, ranks[b] or math.huge
    return if first ~= second then first < second else a < b
end
scripts.is_called_before = is_called_before

function scripts.class_of(names: { string }): Class
    local key = table.concat(names, "\n")
    if not class_cache[key] then
        local class: Class = { names = table.clone(names), called = table.clone(names), modules = {}, fields = {} }
        table.sort(class.called, is_called_before)
        for index, name in class.called do
            class.modules[index] = modules[name] or false
            for field_name in scripts.fields_of(name) do
                class.fields[field_name] = true
            end
        end
        class_cache[key] = class
    end
    return class_cache[key]
end

-- It is an error if these behaviours cannot be on one entity. A behaviour on its own is checked only once.
function scripts.check_class(names: { string })
    if #names > 1 or not class_cache[names[1]] then
        native.check_name_clashes(names)
    end
end

-- New code may declare a name that another behaviour of some entity has.
function scripts.report_clashes()
    for _, key in tables.sorted_keys(class_cache) do
        native.check_name_clashes(class_cache[key].names, true)
    end
end

return scripts
