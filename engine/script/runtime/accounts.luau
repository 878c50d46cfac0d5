--!strict
-- Counts the signals and the log text that each mod causes. `script/accounts` says who pays.
-- A signal that a mod caused has `pack`, and `is_relayed` if another pack's code sent it on the mod's account. One
-- that came of the player's working a widget has `asked`: 2 for the widget's own, and 1 for a handler's answer to that.
local native: any, core: any, behaviours: any, calls: any = ...

local accounts: any = {}

local MAX_SIGNALS, MAX_MOD_SIGNALS = 200_000, 20_000
-- The calls of `on_signal` that one mod's signals may cause in a tick.
local MAX_DELIVERIES = 500_000
-- A mod may print this many bytes more than its allowance for each tick. A line costs something besides its bytes.
local MAX_TEXT, TEXT_A_TICK, LINE_COST = 4 * 2 ^ 20, 16 * 2 ^ 10, 32

local WIDGET_SIGNALS: { [string]: boolean } = { clicked = true, changed = true, chosen = true, cancelled = true }

-- Worked out from the state: how many signals of each mod are in the queue `counted`, and of all mods.
local counted: any, queued: { [string]: number }, queued_by_mods: number = nil, {}, 0
-- The `asked` of the signal that is being delivered.
local asked: number? = nil

local function count_queue(signals: { any })
    counted, queued, queued_by_mods = signals, {}, 0
    for _, it in signals do
        if it.pack then
            queued[it.pack] = (queued[it.pack] or 0) + 1
            queued_by_mods += 1
        end
    end
end

local function too_many_signals(): string
    return `too many signals: a mod may cause {MAX_MOD_SIGNALS} in a tick, and {MAX_DELIVERIES} calls of on_signal`
end

function accounts.send(signal: any)
    local signals: { any } = core.state.signals
    if counted ~= signals then
        count_queue(signals)
    end
    local pack: string?, is_own_code: boolean = native.payer()
    if pack then
        local count = (queued[pack] or 0) + 1
        if count > MAX_MOD_SIGNALS and is_own_code then
            native.condemn("signals", too_many_signals())
        elseif count > MAX_MOD_SIGNALS + 1 then
            -- The queue has enough to stop the mod when it is delivered, and the sender is not at fault.
            return
        end
        signal.pack, signal.is_relayed = pack, not is_own_code or nil
        queued[pack], queued_by_mods = count, queued_by_mods + 1
    elseif #signals - queued_by_mods >= MAX_SIGNALS then
        core.fail("at most %d signals can be sent in a tick", MAX_SIGNALS)
    end
    if asked == 2 then
        signal.asked = 1
    end
    table.insert(signals, signal)
end

function accounts.send_for_engine(signal: any)
    if signal.from and WIDGET_SIGNALS[signal.name :: any] and signal.from.widget then
        signal.asked = 2
    end
    table.insert(core.state.signals, signal)
end

-- Takes a stopped mod's signals out of the queue. Those that others sent on its account go only if `all`.
function accounts.drop_signals(pack: string, all: boolean)
    local kept = {}
    for _, it in core.state.signals do
        if it.pack ~= pack or (it.is_relayed and not all) then
            table.insert(kept, it)
        end
    end
    core.state.signals = kept
end

local function count_listeners(): number
    local count = 0
    for _, group in behaviours.ordered() do
        if not group.limit and behaviours.callback(group.name, "on_signal") then
            count += #group.members - group.holes
        end
    end
    return count
end

-- Stops each mod whose queued signals would cost too much, before any of them is heard.
function accounts.audit_signals()
    local listeners: number?, deliveries: { [string]: number } = nil, {}
    for _, it in core.state.signals do
        if it.pack then
            listeners = listeners or count_listeners()
            deliveries[it.pack] = (deliveries[it.pack] or 0) + (if it.to then 1 else listeners :: number)
        end
    end
    if not listeners then
        return
    end
    count_queue(core.state.signals)
    local counts = queued
    for _, pack in core.sorted_keys(deliveries) do
        if deliveries[pack] > MAX_DELIVERIES or counts[pack] > MAX_MOD_SIGNALS then
            calls.stop_at_limit(nil, native.verdict(pack, "signals", too_many_signals()))
        end
    end
end

-- Until the next call, what runs is charged to the mod that caused this signal.
function accounts.begin_signal(signal: any)
    asked = signal and signal.asked
    native.set_signal(signal and signal.pack, asked ~= nil)
end

-- `state.printed` has the bytes by which each mod is over its allowance.
function accounts.print(text: string)
    local pack: string?, is_own_code: boolean = native.payer()
    if pack then
        local printed = core.state.printed or {}
        core.state.printed = printed
        printed[pack] = (printed[pack] or 0) + #text + LINE_COST
        if printed[pack] > MAX_TEXT then
            printed[pack] = MAX_TEXT
            if is_own_code then
                local allowed = `{TEXT_A_TICK // 2 ^ 10} kB a tick, and {MAX_TEXT // 2 ^ 20} MB more`
                native.condemn("text", `too much log text: a mod may print {allowed}`)
            end
            return
        end
    end
    native.print(text)
end

function accounts.begin_tick()
    local printed = core.state.printed
    if printed then
        for pack, bytes in printed do
            printed[pack] = if bytes > TEXT_A_TICK then bytes - TEXT_A_TICK else nil
        end
        core.state.printed = if next(printed) then printed else nil
    end
end

return accounts
