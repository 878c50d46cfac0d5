--!strict
-- The globals that are written in Lua, and the standard ones that must behave differently here.
local native: any, core: any, entities: any, behaviours: any, tasks: any, order: any = ...
local loading: any, system: any, accounts: any = select(7, ...)

local now: any, methods: any = core.now, entities.methods
local globals: any = {
    pairs = order.pairs,
    next = native.next,
    tostring = core.tostring,
    pcall = native.pcall,
    xpcall = native.xpcall,
    wait = native.wait,
    require = loading.require,
    load = loading.load,
    loadstring = loading.loadstring,
    collectgarbage = system.collectgarbage,
    os = system.os,
    io = system.io,
    debug = system.debug,
    field = behaviours.field,
    -- See `rewrite/mod.rs`.
    __tallow_iter = order.iter,
    __tallow_key = native.key,
    __tallow_any = native.any,
    __tallow_store = native.store,
    __tallow_position = entities.check_position,
    __tallow_start = tasks.start,
    __tallow_wait = native.marked_wait,
    __tallow_wait_for = native.marked_wait_for,
    __tallow_handle = tasks.only_handle,
    __tallow_pcall = native.marked_pcall,
    __tallow_xpcall = native.marked_xpcall,
    __tallow_scope = native.scope,
    __tallow_never = false,
}

local function running_entity(): any
    return (if now.task then (now.task :: any).entity else now.entity) or nil
end

local function send(name: string, data: any, to: any)
    core.expect(type(name) == "string", "send", "a signal's name", name)
    core.expect(native.is_playing(), "send", "a call from a callback, not one while the file loads", name)
    accounts.send({ name = name, data = data, to = to, from = running_entity() })
end

globals.signal = {
    send = function(name: string, data: any)
        send(name, data, nil)
    end,
}

function methods.send(entity: any, name: string, data: any)
    core.expect(entities.ids[entity], "send", "a colon, as in entity:send(name)", entity)
    send(name, data, entity)
end

function globals.ticks(count: number): any
    core.expect(type(count) == "number" and count >= 0 and count % 1 == 0, "ticks", "a whole number, 0 or more", count)
    return { ticks = count }
end

function globals.start(handle: any, ...: any): any
    if type(handle) == "function" then
        return (native.call_unyielding(handle, ...))
    end
    core.expect(type(handle) == "table" and getmetatable(handle) == "task", "start", "a call of a task", handle)
    return handle
end

function globals.print(...: any)
    local words: any = table.pack(...)
    for index = 1, words.n do
        words[index] = core.tostring(words[index])
    end
    accounts.print(table.concat(words, "\t", 1, words.n) .. "\n")
end

function globals.rawset(map: any, key: any, value: any): any
    return rawset(map, (native.key(key)), value)
end

globals.coroutine = table.clone(coroutine)
for _, name in { "resume", "wrap", "yield", "running", "isyieldable" } do
    globals.coroutine[name] = native[name]
end

globals.world = {}

function globals.world.query(...: string): { any }
    local others, wanted = {}, {}
    for _, name in { ... } do
        local behaviour = native.queried_behaviour(name)
        table.insert(if behaviour then wanted else others, behaviour or name)
    end
    local found = {}
    local candidates = if #others == 0 and wanted[1] then behaviours.members(wanted[1]) else native.query(others)
    for _, entity in candidates do
        local fits = entity ~= false
        for _, name in wanted do
            fits = fits and table.find(entities.classes[entity].names, name) ~= nil
        end
        found[#found + 1] = if fits then entity else nil
    end
    if #others == 0 and wanted[1] then
        table.sort(found, function(a: any, b: any): boolean
            return entities.ids[a] < entities.ids[b]
        end)
    end
    return found
end

function globals.world.columns(names: { string }, body: (number, ...any) -> ())
    core.expect(type(body) == "function", "world.columns", "a function second", body)
    local view, count, columns = native.open_columns(names)
    native.call_unyielding(body, count, table.unpack(columns))
    native.close_columns(view)
end

-- A loaded game must not repeat the quit that followed its save. `after_load` is no part of the state: it has the
-- tasks that waited for the save, the tick of the load, and whether this is the first tick since.
local after_load: any = { tasks = {} }
local QUIT_SECONDS = 5

local function repeats_quit(): boolean
    local task: any = now.task
    while task and not after_load.tasks[task.handle.id] do
        task = task.waiters and task.waiters[1]
    end
    local is_soon = task ~= nil and task ~= false and (now.tick - after_load.tick) * now.dt <= QUIT_SECONDS
    return (after_load.is_first or is_soon) and not globals.input.pressed_key
end

-- The engine's own functions are bound later, so `quit` is wrapped as it arrives.
globals.game = setmetatable({}, {
    __newindex = function(game: any, name: string, bound: any)
        local function quit()
            if not repeats_quit() then
                bound()
            end
        end
        rawset(game, name, if name == "quit" then quit else bound)
    end,
})

function globals.game.pack(name: string): any
    core.expect(type(name) == "string", "game.pack", "a pack's name", name)
    return if native.has_pack(name) then core.state.packs[string.lower(name)] else nil
end

-- The file is written when the tick is over. Its handle takes no task number, so that saving changes no hash.
function globals.game.save(slot: any): any
    local name = native.request_save(slot)
    core.state.saving = core.state.saving or {}
    local id = -(now.tick * 1024 + #core.state.saving + 1)
    table.insert(core.state.saving, { slot = name, task = tasks.pending(id, "save") })
    return core.state.tasks[id].handle
end

-- What stands in for a function of which a save has no copy.
local Missing: any = {}

function Missing.__call()
    core.fail("this function is no longer in its script")
end

-- What else of the engine's state can hold, by the names that saves know it by.
local builtins: any = table.clone(loading.builtins)
for name, metatable in core.tags do
    builtins[name] = metatable
end
builtins["(entity)"], builtins["(missing function)"] = methods, Missing
builtins["(withheld function)"] = core.withheld
builtins["(next in order)"], builtins["(next of copy)"] = order.step, order.next_of_copy
builtins["(next of list)"], builtins["(next of codes)"] = (ipairs({})), (utf8.codes(""))
for _, sample: any in { "", vector.zero } :: { any } do
    builtins[`({type(sample)})`] = getmetatable(sample)
end

return { values = globals, builtins = builtins, after_load = after_load }
