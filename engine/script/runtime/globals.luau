--!strict
-- This lists the globals and methods that are written in Lua, and the standard ones that must behave differently here.
--
-- A save refers to each by its path, and they are numbered in the order of those paths. So a new name here changes
-- hashes, and a name that a release has had must stay.
local attaching = require("./attaching")
local chunks = require("./chunks")
local core = require("./core")
local declarations = require("./declarations")
local entities = require("./entities")
local environments = require("./environments")
local errors = require("./errors")
local extensions = require("./extensions")
local groups = require("./groups")
local native = require("./native")
local order = require("./order")
local output = require("./output")
local saving = require("./saving")
local signals = require("./signals")
local starting = require("./starting")
local system = require("./system")
local tasks = require("./tasks")
local timers = require("./timers")
local tweens = require("./tweens")
local types = require("./types")

type Entity = types.Entity
type Table = types.Table

local getmetatable: (unknown) -> unknown = getmetatable

local methods = entities.methods
methods.has_tag, methods.despawn, methods.send = entities.has_tag, entities.despawn, signals.send_to
methods.attach, methods.detach, methods.has_behaviour = attaching.attach, attaching.detach, attaching.has_behaviour
methods.pause, methods.resume = attaching.pause, attaching.resume
methods.after, methods.every, methods.tween = timers.after, timers.every, tweens.tween
methods.cancel, methods.restart = timers.cancel, timers.restart

local globals = {
    pairs = order.pairs,
    next = native.next,
    tostring = errors.tostring,
    print = output.print,
    pcall = native.pcall,
    xpcall = native.xpcall,
    wait = native.wait,
    require = chunks.require,
    load = chunks.load,
    loadstring = chunks.loadstring,
    collectgarbage = system.collectgarbage,
    os = system.os,
    io = system.io,
    debug = system.debug,
    field = declarations.field,
    signal = { send = signals.broadcast },
    -- `rewrite/mod.rs` describes the calls of these that it puts in scripts.
    __tallow_iter = order.iter,
    __tallow_key = native.key,
    __tallow_any = native.has_any,
    __tallow_store = native.store,
    __tallow_position = entities.check_position,
    __tallow_start = starting.enter_function,
    __tallow_wait = native.marked_wait,
    __tallow_wait_for = native.marked_wait_for,
    __tallow_handle = tasks.only_handle,
    __tallow_pcall = native.marked_pcall,
    __tallow_xpcall = native.marked_xpcall,
    __tallow_scope = native.set_scope,
    __tallow_never = false,
}

function globals.ticks(count: number): { ticks: number }
    local is_valid = type(count) == "number" and count >= 0 and count % 1 == 0
    errors.expect(is_valid, "ticks", "a whole number, 0 or more", count)
    return { ticks = count }
end

function globals.start(handle: unknown, ...: unknown): unknown
    if type(handle) == "function" then
        return (native.call_unyielding(handle, ...))
    end
    errors.expect(tasks.is_handle(handle), "start", "a call of a task", handle)
    return handle
end

function globals.rawset(map: Table, key: unknown, value: unknown): Table
    return rawset(map, (native.key(key)), value)
end

local coroutines = table.clone(coroutine) :: Table
coroutines.resume, coroutines.wrap, coroutines.yield = native.resume, native.wrap, native.yield
coroutines.running, coroutines.isyieldable = native.running, native.isyieldable
globals.coroutine = coroutines

globals.world = {}

function globals.world.query(...: string): { Entity }
    local others: { string }, wanted: { string } = {}, {}
    for _, name in { ... } do
        local behaviour = native.queried_behaviour(name)
        table.insert(if behaviour then wanted else others, behaviour or name)
    end
    local found: { Entity } = {}
    local is_by_group = #others == 0 and wanted[1] ~= nil
    for _, entity in if is_by_group then groups.members_in_play(wanted[1]) else native.query(others) do
        if not entity then
            continue
        end
        local has_all = true
        for _, name in wanted do
            has_all = has_all and table.find(entities.classes[entity].names, name) ~= nil
        end
        if has_all then
            found[#found + 1] = entity
        end
    end
    if is_by_group then
        table.sort(found, function(a: Entity, b: Entity): boolean
            return entities.ids[a] < entities.ids[b]
        end)
    end
    return found
end

function globals.world.columns(names: { string }, body: (number, ...{ unknown }) -> ())
    errors.expect(type(body) == "function", "world.columns", "a function second", body)
    local view, count, columns = native.open_columns(names, body)
    if view then
        native.call_unyielding(body, count, table.unpack(columns))
        native.close_columns(view)
    end
end

-- A loaded game must not repeat the quit that followed its save, unless the player has pressed a key since.
local function repeats_quit(): boolean
    return saving.follows_loaded_save() and not ((globals :: Table).input :: Table).pressed_key
end

-- Rust binds `input` and the rest of `game` later, so `quit` is wrapped as it arrives.
globals.game = setmetatable({ save = saving.save }, {
    __newindex = function(game: Table, name: string, bound: unknown)
        local function quit()
            if not repeats_quit() then
                (bound :: types.Function)()
            end
        end
        rawset(game, name, if name == "quit" then quit else bound)
    end,
})

function globals.game.pack(name: string): Entity?
    errors.expect(type(name) == "string", "game.pack", "a pack's name", name)
    return if native.has_pack(name) then core.state.packs[string.lower(name)] else nil
end

-- A table with this metatable takes the place of a function of which a save has no copy.
local MissingMeta = {}

function MissingMeta.__call()
    errors.raise("this function is no longer in its script")
end

-- The state can also hold these values of the engine's, which saves know by these names.
local builtins: { [string]: unknown } = {
    ["(globals)"] = environments.OwnMeta,
    ["(foreign globals)"] = environments.ForeignMeta,
    ["(entity)"] = methods,
    ["(missing function)"] = MissingMeta,
    ["(withheld function)"] = extensions.do_nothing,
    ["(next in order)"] = order.step,
    ["(next of copy)"] = order.next_of_copy,
    ["(next of list)"] = (ipairs({})),
    ["(next of codes)"] = (utf8.codes("")),
    ["(string)"] = getmetatable(""),
    ["(vector)"] = getmetatable(vector.zero),
}
for name, metatable in core.tags do
    builtins[name] = metatable
end

return { values = globals, builtins = builtins }
