--!strict
-- This queues signals, and counts those that each mod causes. `script/accounts` says which mod is charged.
local core = require("./core")
local entities = require("./entities")
local errors = require("./errors")
local groups = require("./groups")
local native = require("./native")
local scripts = require("./scripts")
local tables = require("./tables")
local types = require("./types")

type Entity = types.Entity
type Signal = types.Signal

local now = core.now

local signals = {}

local MAX_SIGNALS, MAX_MOD_SIGNALS = 200_000, 20_000
-- One mod's signals may cause this many calls of `on_signal` in a tick.
local MAX_DELIVERIES = 500_000
local TOO_MANY =
    `too many signals: a mod may cause {MAX_MOD_SIGNALS} in a tick, and {MAX_DELIVERIES} calls of on_signal`

local WIDGET_SIGNALS: types.Set<string> = { clicked = true, changed = true, chosen = true, cancelled = true }
-- These are the values of `Signal.asked`.
local FROM_WIDGET, ANSWERS_WIDGET = 2, 1

-- The queue `counted` has so many signals of each mod, and of all mods.
local counted: { Signal }? = nil
local queued: { [string]: number } = {}
local queued_by_mods = 0
-- This is the `asked` of the signal that is being delivered.
local asked: number? = nil
-- These mods have been stopped since the queue was taken, so their signals in it are not delivered.
local dropped: types.Set<string> = {}

local function count_queue(queue: { Signal })
    counted, queued, queued_by_mods = queue, {}, 0
    for _, signal in queue do
        if signal.pack then
            queued[signal.pack] = (queued[signal.pack] or 0) + 1
            queued_by_mods += 1
        end
    end
end

local function enqueue(signal: Signal)
    local queue = core.state.signals
    if counted ~= queue then
        count_queue(queue)
    end
    local pack, is_own_code = native.charged_mod()
    if pack then
        local count = (queued[pack] or 0) + 1
        if count > MAX_MOD_SIGNALS and is_own_code then
            native.abort_at_limit("signals", TOO_MANY)
        elseif count > MAX_MOD_SIGNALS + 1 then
            -- The queue has enough to stop the mod when it is delivered, and the sender is not responsible.
            return
        end
        signal.pack, signal.is_relayed = pack, not is_own_code or nil
        queued[pack], queued_by_mods = count, queued_by_mods + 1
    elseif #queue - queued_by_mods >= MAX_SIGNALS then
        errors.raise(`at most {MAX_SIGNALS} signals can be sent in a tick`)
    end
    if asked == FROM_WIDGET then
        signal.asked = ANSWERS_WIDGET
    end
    table.insert(queue, signal)
end

local function send(name: string, data: unknown, to: Entity?)
    errors.expect(type(name) == "string", "send", "a signal's name", name)
    errors.expect(native.is_playing(), "send", "a call from a callback, not one while the file loads", name)
    local task = now.task
    enqueue({ name = name, data = data, to = to, from = (if task then task.entity else now.entity) or nil })
end

function signals.broadcast(name: string, data: unknown)
    send(name, data, nil)
end

function signals.send_to(entity: Entity, name: string, data: unknown)
    errors.expect(entities.ids[entity], "send", "a colon, as in entity:send(name)", entity)
    send(name, data, entity)
end

-- The engine's own signals count against no limit.
function signals.send_for_engine(name: string, data: unknown, to: Entity?, from: Entity?)
    local signal: Signal = { name = name, data = data, to = to, from = from }
    if from and WIDGET_SIGNALS[name] and from.widget then
        signal.asked = FROM_WIDGET
    end
    table.insert(core.state.signals, signal)
end

-- A stopped mod's signals are not delivered. Those in the queue that others sent on its account go only with `all`.
function signals.drop(pack: string, all: boolean)
    dropped[pack] = true
    local kept: { Signal } = {}
    for _, signal in core.state.signals do
        if signal.pack ~= pack or (signal.is_relayed and not all) then
            table.insert(kept, signal)
        end
    end
    core.state.signals = kept
end

function signals.is_dropped(signal: Signal): boolean
    return signal.pack ~= nil and dropped[signal.pack]
end

-- The result is the queue, and signals that are sent from now on go in a new one.
function signals.take(): { Signal }
    local queue = core.state.signals
    core.state.signals, dropped = {}, {}
    return queue
end

local function count_listeners(): number
    local count = 0
    for _, group in groups.ordered() do
        if not group.limit and scripts.callback(group.name, "on_signal") then
            count += #group.members - group.holes
        end
    end
    return count
end

-- `stop` gets an error for each mod whose queued signals would cost too much, before any of them is delivered.
function signals.check_limits(stop: (types.ScriptError, types.Group?) -> ())
    local listeners: number? = nil
    local deliveries: { [string]: number } = {}
    for _, signal in core.state.signals do
        if signal.pack then
            local count = listeners or count_listeners()
            listeners = count
            deliveries[signal.pack] = (deliveries[signal.pack] or 0) + (if signal.to then 1 else count)
        end
    end
    if not listeners then
        return
    end
    count_queue(core.state.signals)
    local counts = queued
    for _, pack in tables.sorted_keys(deliveries) do
        if deliveries[pack] > MAX_DELIVERIES or counts[pack] > MAX_MOD_SIGNALS then
            stop(native.limit_error(pack, "signals", TOO_MANY))
        end
    end
end

-- Until the next call, what runs is charged to the mod that caused this signal.
function signals.set_current(signal: Signal?)
    asked = signal and signal.asked
    native.set_current_signal(signal and signal.pack, asked ~= nil)
end

return signals
