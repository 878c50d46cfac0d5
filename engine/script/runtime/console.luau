--!strict
-- This runs the console's lines, and keeps the locals that they declare.
local core = require("./core")
local display = require("./display")
local environments = require("./environments")
local types = require("./types")

local console = {}

-- The result is a line's own globals, among which are the earlier lines' locals. Until there is one to keep, the state
-- has no such table, so a line that only looks changes nothing.
function console.globals(will_keep: boolean): types.Table
    local own = core.state.console or environments.new_own()
    core.state.console = if will_keep then own else core.state.console
    return own
end

-- A line that declares locals returns the values of those named in `kept`. Any other's results are given as one text.
function console.run(line: types.Function, kept: { string }): string
    local results = table.pack(line())
    if #kept > 0 then
        for index, name in kept do
            rawset(console.globals(true), name, results[index])
        end
        return ""
    end
    for index = 1, results.n do
        results[index] = display.in_console(results[index])
    end
    return table.concat(results, ", ", 1, results.n)
end

function console.wrap(line: types.Function, kept: { string }): () -> string
    return function(): string
        return console.run(line, kept)
    end
end

return console
