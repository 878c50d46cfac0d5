--!strict
-- The globals that are written in Lua, and the standard ones that must behave differently here.
local native: any, core: any, entities: any, behaviours: any, tasks: any, order: any = ...

local now: any, methods: any = core.now, entities.methods
local globals: any = { pairs = order.pairs, next = order.next, field = behaviours.field }

local MAX_SIGNALS = 200_000

local function running_entity(): any
    return (if now.task then (now.task :: any).entity else now.entity) or nil
end

local function send(name: string, data: any, to: any)
    core.expect(type(name) == "string", "send", "a signal's name", name)
    core.expect(native.is_playing(), "send", "a call from a callback, not one while the file loads", name)
    if #core.state.signals >= MAX_SIGNALS then
        core.fail("at most %d signals can be sent in a tick", MAX_SIGNALS)
    end
    table.insert(core.state.signals, { name = name, data = data, to = to, from = running_entity() })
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

function globals.start(handle: any): any
    core.expect(type(handle) == "table" and getmetatable(handle) == "task", "start", "a call of a task", handle)
    return handle
end

function globals.wait()
    core.fail("wait works only in a named function of a script file")
end

function globals.print(...: any)
    local words: any = table.pack(...)
    for index = 1, words.n do
        words[index] = tostring(words[index])
    end
    native.print(table.concat(words, "\t", 1, words.n))
end

-- The engine's own errors reach a script as text, like any other. One for going over a limit cannot be caught.
local function caught(task: any, ok: boolean, ...: any): ...any
    if ok then
        return true, ...
    end
    now.task, now.site = task, nil
    return false, native.caught((...))
end

function globals.pcall(...: any): ...any
    return caught(now.task, pcall(...))
end

function globals.xpcall(body: any, handler: any, ...: any): ...any
    return caught(
        now.task,
        xpcall(body, function(problem: any): any
            return handler(native.caught(problem))
        end, ...)
    )
end

-- A coroutine is no data, so each is closed when its tick ends.
local threads: any = setmetatable({}, { __mode = "k" })
globals.coroutine = table.clone(coroutine)

function globals.coroutine.create(body: any): thread
    local thread = coroutine.create(body)
    threads[thread] = true
    return thread
end

function globals.coroutine.resume(thread: thread, ...: any): ...any
    if type(thread) == "thread" and not threads[thread] then
        return false, "a coroutine cannot outlive its tick; use a task, a named function that calls wait"
    end
    return caught(now.task, coroutine.resume(thread, ...))
end

local function rethrow(ok: boolean, ...: any): ...any
    if not ok then
        error((...), 0)
    end
    return ...
end

function globals.coroutine.wrap(body: any): any
    local thread = globals.coroutine.create(body)
    return function(...: any): ...any
        return rethrow(globals.coroutine.resume(thread, ...))
    end
end

local function close_coroutines()
    for thread in threads do
        coroutine.close(thread)
        threads[thread] = nil
    end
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
    body(count, table.unpack(columns))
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
    local is_soon = task and (now.tick - after_load.tick) * now.dt <= QUIT_SECONDS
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

return { values = globals, close_coroutines = close_coroutines, after_load = after_load }
