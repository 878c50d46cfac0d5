--!strict
-- Rust calls these functions for the phases of a tick, and to take in new code.
local arrivals = require("./arrivals")
local behaviours = require("./behaviours")
local calls = require("./calls")
local console = require("./console")
local core = require("./core")
local edits = require("./edits")
local entities = require("./entities")
local extensions = require("./extensions")
local failures = require("./failures")
local groups = require("./groups")
local loading = require("./loading")
local memory = require("./memory")
local native = require("./native")
local output = require("./output")
local persist = require("./persist")
local queues = require("./queues")
local saving = require("./saving")
local scripts = require("./scripts")
local signals = require("./signals")
local stopping = require("./stopping")
local tasks = require("./tasks")
local types = require("./types")
local waking = require("./waking")

type Entity = types.Entity
type Set<T> = types.Set<T>
type Table = types.Table

local now = core.now

local phases = {
    arrived = arrivals.add,
    call = calls.call,
    edit = edits.apply,
    send_signal = signals.send_for_engine,
    retry_failed = failures.retry,
    set_out_of_play = behaviours.set_out_of_play,
    wrap_console_line = console.wrap,
    size_of_mod = memory.size_of_mod,
}

-- After this many rounds of starts that spawn and tasks that wake one another, the rest waits for the next phase.
local MAX_ROUNDS = 64

local function settle()
    for _ = 1, MAX_ROUNDS do
        local started = calls.start_new() or calls.announce_arrivals()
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

function phases.update(failed_saves: { [string]: string }, in_pause: boolean)
    output.begin_tick()
    saving.finish(failed_saves)
    settle()
    if in_pause then
        waking.pass_paused_tick()
    end
    waking.run_due()
    settle()
    calls.update(in_pause)
    settle()
end

-- `properties` has what can still be read of the entity in Rust.
function phases.despawned(id: number, properties: Table)
    local entity = entities.handle(id, true)
    entities.classes[entity] = entities.classes[entity] or entities.NO_CLASS
    behaviours.despawned(entity, properties)
end

-- The result is a clause for a message about the entity.
function phases.scripts_of(entity: Entity): string
    local names = entities.classes[entity].names
    return if #names > 0 then `, which runs {table.concat(names, " and ")}` else ""
end

local function deliver(signal: types.Signal)
    native.record_signal(signal.name, signal.to, signal.from)
    tasks.wake_listeners(signal)
    if signal.to then
        calls.call(signal.to, "on_signal", signal.name, signal.data, signal.from)
    else
        calls.broadcast("on_signal", nil, signal.name, signal.data, signal.from)
    end
    settle()
end

local function deliver_signals()
    if #core.state.signals == 0 then
        return
    end
    signals.check_limits(stopping.stop_at_limit)
    for _, signal in signals.take() do
        if not (signal.pack or signal.asked) then
            deliver(signal)
        elseif not signals.is_dropped(signal) then
            signals.set_current(signal)
            deliver(signal)
            signals.set_current(nil)
            local err = signal.pack and native.check_counts(signal.pack)
            if err then
                stopping.stop_at_limit(err)
            end
        end
    end
end

-- Rust has found a limit exceeded outside any call. The error names its behaviour if that is the game's.
function phases.stop_at_limit(err: types.ScriptError)
    stopping.stop_at_limit(err, groups.named(err.behaviour))
end

function phases.after_physics(in_pause: boolean)
    deliver_signals()
    if calls.late_update(in_pause) then
        settle()
    end
end

-- The result says whether a script has asked for its weak tables to be swept.
function phases.end_tick(): boolean
    groups.end_tick()
    arrivals.end_tick()
    entities.forget_despawned()
    queues.clear_stale()
    failures.end_tick()
    native.clear_key_cache()
    local wants_sweep = core.state.wants_sweep == true
    core.state.wants_sweep = nil
    return wants_sweep
end

function phases.install(
    modules: { [string]: Table },
    declared: { [string]: types.Declaration },
    ranks: { [string]: number },
    versions: { [string]: string },
    shared: Table
)
    loading.use(shared)
    extensions.install({ modules = modules, declared = declared, ranks = ranks, versions = versions })
end

-- The state is brought in line with the code just installed. `packs` lists the packs in order, and has each name as a
-- key too. The result has the tasks that could not be kept. `changed` is nil if the code is the same as before.
function phases.follow_code(
    changed: Set<string>?,
    packs: Table,
    is_load: boolean,
    broken: Set<string>
): { [string]: { persist.LostTask } }
    extensions.follow_code(changed or {}, packs :: Set<string>)
    local lost = if changed then persist.follow_code(packs :: Set<string>, is_load, broken) else {}
    edits.follow_code(changed or {})
    failures.retry()
    for _, pack in ipairs(packs :: { string }) do
        local entity = core.state.packs[pack]
        if not entities.classes[entity] then
            entity = native.spawn_persistent()
            core.state.packs[pack] = entity
        end
        if scripts.module(`main@{pack}`) then
            behaviours.attach(entity, `main@{pack}`, {})
        end
    end
    return lost
end

-- `new_packs` has the packs that the state has not met, and is nil at the start of a game.
function phases.reloaded(new_packs: Set<string>?)
    local edited = scripts.take_edited(new_packs or {})
    if new_packs then
        calls.broadcast("on_reload", edited)
    end
    settle()
end

function phases.migrate(pack: string, version: string, lost: { persist.LostTask }?)
    calls.call(core.state.packs[pack], "migrate", version, lost or {})
    settle()
end

-- The body runs on no behaviour's account. The results are its error, or nil and its packed results.
function phases.run(body: types.Function, entity: Entity?): (types.ScriptError?, types.Packed?)
    local results: types.Packed? = nil
    now.entity, now.task = entity or false, false
    local err = core.guard(false, function()
        results = table.pack(body(entity))
    end)
    settle()
    return err, results
end

function phases.is_waiting(id: number): boolean
    return core.state.tasks[id] ~= nil
end

return phases
