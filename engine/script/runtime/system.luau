--!strict
-- As much of `os`, `io` and `debug` as libraries count on. Nothing here reaches a file, a process or the real clock.
local native: any, core: any, accounts: any = ...

local now: any = core.now
local system: any = { os = { difftime = os.difftime }, io = {}, debug = {} }

function system.os.clock(): number
    return if native.is_playing() then now.tick * now.dt else 0
end

function system.os.time(date: any): number
    return if date == nil then math.floor(system.os.clock()) else os.time(date)
end

function system.os.date(format: string?, time: number?): any
    local in_utc: any = string.gsub(format or "%c", "^!*", "!", 1)
    return (os.date :: any)(in_utc, time or system.os.time())
end

function system.os.getenv(): string?
    return nil
end

local output: any = {}

function system.io.write(...: any): any
    accounts.print(table.concat({ ... }))
    return output
end

function output.write(_: any, ...: any): any
    return system.io.write(...)
end

function output.flush() end

system.io.stdout, system.io.stderr, system.io.flush = table.freeze(output :: {}), output, output.flush

function system.io.type(file: any): string?
    return if rawequal(file, output) then "file" else nil
end

function system.io.open(): (nil, string)
    return nil, "scripts cannot open files"
end

function system.debug.traceback(first: any, second: any): any
    return (if type(first) == "thread" then second else first) or ""
end

function system.debug.getinfo(of: any): any
    local chunk: any, line: any = (debug.info :: any)(if type(of) == "number" then of + 1 else of, "sl")
    return chunk and { source = `={chunk}`, short_src = chunk, currentline = line, linedefined = line, what = "Lua" }
end

-- Neither passes a locked metatable by, since the engine's own are locked.
function system.debug.getmetatable(value: any): any
    local metatable = getmetatable(value)
    return if type(metatable) == "table" then metatable else nil
end

function system.debug.setmetatable(value: any, metatable: any): any
    return if type(value) == "table" then setmetatable(value, metatable) else value
end

-- No hook is ever set.
function system.debug.gethook() end
system.debug.sethook = system.debug.gethook

-- How much memory is in use differs between machines, so a script is not told.
function system.collectgarbage(option: string?): number
    if (option or "collect") == "collect" and native.is_playing() then
        core.state.wants_sweep = true
    end
    return 0
end

return system
