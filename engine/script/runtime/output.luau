--!strict
-- This prints scripts' text to the log, and holds each mod to its allowance of it.
local core = require("./core")
local display = require("./display")
local errors = require("./errors")
local native = require("./native")

local output = {}

-- A mod may print MAX_TEXT bytes more than its allowance for each tick. A line costs something besides its bytes.
local MAX_TEXT, TEXT_A_TICK, LINE_COST = 4 * 2 ^ 20, 16 * 2 ^ 10, 32

function output.write(text: string)
    local pack, is_own_code = native.charged_mod()
    if pack then
        local printed: { [string]: number } = core.state.printed or {}
        core.state.printed = printed
        printed[pack] = (printed[pack] or 0) + #text + LINE_COST
        if printed[pack] > MAX_TEXT then
            printed[pack] = MAX_TEXT
            if is_own_code then
                local allowed = `{TEXT_A_TICK // 2 ^ 10} kB a tick, and {MAX_TEXT // 2 ^ 20} MB more`
                native.abort_at_limit("text", `too much log text: a mod may print {allowed}`)
            end
            return
        end
    end
    native.print(text)
end

function output.print(...: unknown)
    local words = table.pack(...)
    for index = 1, words.n do
        local value = words[index]
        words[index] = if display.shows_contents(value) then display.printed(value) else errors.tostring(value)
    end
    output.write(table.concat(words, "\t", 1, words.n) .. "\n")
end

function output.begin_tick()
    local printed = core.state.printed
    if printed then
        for pack, bytes in printed do
            printed[pack] = if bytes > TEXT_A_TICK then bytes - TEXT_A_TICK else nil
        end
        core.state.printed = if next(printed) then printed else nil
    end
end

return output
