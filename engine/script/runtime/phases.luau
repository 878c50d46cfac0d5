--!strict
-- What the engine calls: the phases of a tick, and the taking in of new code.
local native: any, core: any, entities: any, behaviours: any, calls: any, edits: any = ...
local tasks: any, waking: any, order: any, persist: any, loading: any, globals: any, failures: any = select(7, ...)
local accounts: any, stopping: any, queues: any, extensions: any = select(14, ...)

local phases: any = {}
local now: any = core.now

-- After this many rounds of starts that spawn and tasks that wake one another, the rest waits for the next phase.
local MAX_ROUNDS = 64

local function settle()
    for _ = 1, MAX_ROUNDS do
        local started = calls.start_new()
        if not waking.run_ready() and not started then
            break
        end
    end
    now.entity, now.group, now.task = false, false, false
end
phases.settle = settle

function phases.set_clock(tick: number, dt: number)
    now.tick, now.dt = tick, dt
end

-- A save went well unless `unsaved` has its slot. The slot "" stands for a load, after which the game goes on as the
-- saved one did.
local function finish_saves(unsaved: any)
    local after_load, is_loaded = globals.after_load, unsaved[""] ~= nil
    after_load.is_first = false
    if is_loaded then
        after_load.tasks, after_load.tick = {}, now.tick
    end
    for _, save in core.state.saving or {} do
        local why = unsaved[save.slot]
        if why then
            table.insert(core.state.signals, { name = "save_failed", data = { slot = save.slot, reason = why } })
        end
        local waiting: { any } = if is_loaded then table.clone((save.task.waiters or {}) :: any) else {}
        for _, task in ipairs(waiting) do
            after_load.tasks[task.handle.id], after_load.is_first = true, true
            table.move(task.waiters or {}, 1, #(task.waiters or {}), #waiting + 1, waiting)
        end
        if save.task.frame then
            local results: any = if is_loaded and not why then table.pack(true, nil, true) else nil
            tasks.finish(save.task, results or table.pack(why == nil, why))
        end
    end
    core.state.saving = nil
end

function phases.update(unsaved: any, in_pause: boolean)
    accounts.begin_tick()
    finish_saves(unsaved)
    settle()
    if in_pause then
        waking.pass_paused_tick()
    end
    waking.run_due()
    settle()
    calls.update(in_pause)
    settle()
end

phases.edit = edits.apply

function phases.despawned(id: number, remains: any)
    local entity = entities.handle(id, true)
    entities.classes[entity] = entities.classes[entity] or entities.NO_CLASS
    behaviours.despawned(entity, remains)
end

function phases.scripts_of(entity: any): string
    local names = entities.classes[entity].names
    return if #names > 0 then `, which runs {table.concat(names, " and ")}` else ""
end

function phases.call(entity: any, callback: string, ...: any)
    calls.call(entity, callback, ...)
end

function phases.queue(name: string, data: any, to: any, from: any)
    accounts.send_for_engine({ name = name, data = data, to = to, from = from })
end

local function deliver(it: any)
    native.heard(it.name, it.to, it.from)
    tasks.hear(it.name, it.data, it.to, it.from)
    if it.to then
        calls.call(it.to, "on_signal", it.name, it.data, it.from)
    else
        calls.broadcast("on_signal", nil, it.name, it.data, it.from)
    end
    settle()
end

local function deliver_signals()
    if #core.state.signals == 0 then
        return
    end
    accounts.audit_signals()
    local signals, silenced = core.state.signals, {}
    core.state.signals, stopping.silenced = {}, silenced
    for _, it in signals do
        if not (it.pack or it.asked) then
            deliver(it)
        elseif not silenced[it.pack] then
            accounts.begin_signal(it)
            deliver(it)
            accounts.begin_signal(nil)
            local fault = it.pack and native.check_counts(it.pack)
            if fault then
                calls.stop_at_limit(nil, fault)
            end
        end
    end
end

-- A fault that was found outside any call. It names its behaviour if it is the game's.
function phases.overspent(fault: any)
    calls.stop_at_limit(behaviours.group(fault.behaviour), fault)
end

phases.weigh = stopping.weigh

function phases.after_physics(in_pause: boolean)
    deliver_signals()
    if calls.late_update(in_pause) then
        settle()
    end
end

-- Returns whether a script has asked for its weak tables to be swept.
function phases.end_tick(): boolean
    behaviours.end_tick()
    entities.forget_remains()
    queues.clear_stale()
    failures.end_tick()
    native.forget_walks()
    local wants_sweep = core.state.wants_sweep == true
    core.state.wants_sweep = nil
    return wants_sweep
end

function phases.install(modules: any, declared: any, ranks: any, versions: any, shared: any)
    loading.use(shared)
    extensions.install(modules, declared, ranks, versions)
end

-- Brings the state in line with the code just installed. `packs` lists the packs in order, and has each name as a
-- key too. Returns the tasks that could not be kept.
function phases.follow_code(changed: any, packs: any, is_load: boolean, broken: any): any
    extensions.follow_code(changed, packs)
    local lost = persist.follow_code(packs, is_load, broken)
    edits.follow_code(changed)
    failures.revive()
    for _, pack in ipairs(packs) do
        local entity = core.state.packs[pack]
        if not entities.classes[entity] then
            entity = native.spawn_persistent()
            core.state.packs[pack] = entity
        end
        if behaviours.module(`main@{pack}`) then
            behaviours.attach(entity, `main@{pack}`, {})
        end
    end
    return lost
end

-- `new_packs` is the set of those that the state has not met, or nil at the start of a game.
function phases.reloaded(new_packs: any)
    local edited = behaviours.take_edited(new_packs or {})
    if new_packs then
        calls.broadcast("on_reload", edited)
    end
    settle()
end

phases.revive = failures.revive

function phases.migrate(pack: string, version: string, lost: any)
    calls.call(core.state.packs[pack], "migrate", version, lost or {})
    settle()
end

-- Runs a function that belongs to no entity. Returns its fault, or nil and its packed results.
function phases.run(body: any, entity: any): (any, any)
    local results
    now.entity, now.task = entity or false, false
    local fault = core.guard(false, function()
        results = table.pack(body(entity))
    end)
    settle()
    return fault, results
end

function phases.is_waiting(id: number): boolean
    return core.state.tasks[id] ~= nil
end

-- A vector's part in the fewest digits that stand for it.
local function short(part: number): string
    for digits = 6, 8 do
        local text = string.format(`%.{digits}g` :: any, part)
        if vector.create(tonumber(text) or 0, 0, 0).x == part then
            return text
        end
    end
    return string.format("%.9g", part)
end

-- Writes a value out for the console.
local function show(value: any, depth: number): string
    local metatable = type(value) == "table" and getmetatable(value)
    local tag = if type(metatable) == "table" then rawget(metatable, "__tostring") else metatable
    if type(value) == "vector" then
        return `({short(value.x)}, {short(value.y)}, {short(value.z)})`
    elseif type(value) == "function" or type(value) == "thread" or type(value) == "buffer" then
        -- To show its number would give it one, and a look must change nothing.
        return type(value)
    elseif type(value) ~= "table" or (tag and tag ~= "part") then
        return if value == nil then "nil" else core.describe(value)
    elseif depth == 0 then
        return "{...}"
    end
    local entries = {}
    for key, item in order.iter(order.pairs(value)) do
        local name = if type(key) == "string" then key else show(key, 0)
        local label = if key == #entries + 1 then "" else `{name} = `
        table.insert(entries, if #entries < 40 then label .. show(item, depth - 1) else "...")
        if #entries > 40 then
            break
        end
    end
    return if #entries == 0 then "{}" else `\{ {table.concat(entries, ", ")} }`
end

function phases.shown(body: any): any
    return function(): ...any
        local results: any = table.pack(body())
        for index = 1, results.n do
            results[index] = show(results[index], 3)
        end
        return table.concat(results, ", ", 1, results.n)
    end
end

return phases
