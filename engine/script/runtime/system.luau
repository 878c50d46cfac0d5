--!strict
-- Scripts get as much of `os`, `io` and `debug` as libraries count on. Nothing here reaches a file, a process or the
-- real clock.
local core = require("./core")
local native = require("./native")
local output = require("./output")
local types = require("./types")

type Date = { year: number, month: number, day: number, hour: number?, min: number?, sec: number?, isdst: boolean? }
type FunctionInfo = { source: string, short_src: string, currentline: number, linedefined: number, what: string }

local getmetatable: (unknown) -> unknown = getmetatable
local now = core.now

local system = { os = { difftime = os.difftime }, io = {}, debug = {} }

function system.os.clock(): number
    return if native.is_playing() then now.tick * now.dt else 0
end

function system.os.time(date: Date?): number
    return if date == nil then math.floor(system.os.clock()) else os.time(date)
end

function system.os.date(format: string?, time: number?): unknown
    local in_utc = string.gsub(format or "%c", "^!*", "!", 1)
    return os.date(in_utc, time or system.os.time())
end

function system.os.getenv(): string?
    return nil
end

local stdout = {}

function system.io.write(...: unknown): unknown
    output.write(table.concat({ ... }))
    return stdout
end

function stdout.write(_: unknown, ...: unknown): unknown
    return system.io.write(...)
end

function stdout.flush() end

table.freeze(stdout)
system.io.stdout = stdout
system.io.stderr = stdout
system.io.flush = stdout.flush

function system.io.type(file: unknown): string?
    return if rawequal(file, stdout) then "file" else nil
end

function system.io.open(): (nil, string)
    return nil, "scripts cannot open files"
end

function system.debug.traceback(first: unknown, second: unknown): unknown
    return (if type(first) == "thread" then second else first) or ""
end

function system.debug.getinfo(of: unknown): FunctionInfo?
    local level_or_function: unknown = if type(of) == "number" then of + 1 else of
    local chunk, line = debug.info(level_or_function :: number, "sl")
    return chunk and { source = `={chunk}`, short_src = chunk, currentline = line, linedefined = line, what = "Lua" }
end

-- Neither of these two bypasses a locked metatable, since the engine's own are locked.
function system.debug.getmetatable(value: unknown): unknown
    local metatable = getmetatable(value)
    return if type(metatable) == "table" then metatable else nil
end

function system.debug.setmetatable(value: unknown, metatable: types.Table): unknown
    return if type(value) == "table" then setmetatable(value :: types.Table, metatable) else value
end

-- No hook is ever set.
function system.debug.gethook() end
system.debug.sethook = system.debug.gethook

-- The memory in use differs between machines, so a script always reads 0.
function system.collectgarbage(option: string?): number
    if (option or "collect") == "collect" and native.is_playing() then
        core.state.wants_sweep = true
    end
    return 0
end

return system
