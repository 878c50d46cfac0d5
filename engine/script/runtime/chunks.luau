--!strict
-- These are the `require` and `load` of scripts. They reach the packs' files alone, and never the runtime's modules.
local environments = require("./environments")
local errors = require("./errors")
local native = require("./native")
local types = require("./types")

type Table = types.Table

local call = native.call_unyielding

local chunks = {}

local MAX_TEXT = 2 ^ 20

local function package_table(key: string): Table
    local package = rawget(environments.shared(), "package")
    local found = type(package) == "table" and rawget(package :: Table, key)
    return if type(found) == "table" then found :: Table else {}
end

function chunks.require(name: string): unknown
    errors.expect(type(name) == "string", "require", "a script's name", name)
    local loaded = package_table("loaded")
    local value: unknown, loader: unknown, own_name = rawget(loaded, name), rawget(package_table("preload"), name), name
    if value == nil and loader == nil then
        -- In play, this gives the chunk of a script whose top level has yet to run.
        value, loader, own_name = native.require(name)
    end
    if value == nil and loader ~= nil then
        value = rawget(loaded, own_name)
        if value == nil then
            value = call(loader, own_name)
            rawset(loaded, own_name, if value == nil then rawget(loaded, own_name) or true else value)
            value = rawget(loaded, own_name)
        end
    end
    return if value == nil then true else value
end

local function read_all(reader: unknown): string
    local pieces: { string }, length = {}, 0
    repeat
        local piece = (call(reader) or "") :: string
        errors.expect(type(piece) == "string", "load", "a function that gives text", piece)
        pieces[#pieces + 1] = piece
        length += #piece
    until piece == "" or length > MAX_TEXT
    return table.concat(pieces)
end

function chunks.load(text: unknown, name: string?, _mode: string?, globals: Table?): (types.Function?, string?)
    errors.expect(type(text) == "string" or type(text) == "function", "load", "text", text)
    errors.expect(type(name or "") == "string", "load", "a name second", name)
    errors.expect(type(globals or {}) == "table", "load", "a table of globals fourth", globals)
    local is_foreign = globals ~= nil and not rawequal(globals, environments.shared())
    local own = if is_foreign then environments.new_foreign(globals :: Table) else environments.new_own()
    return native.load(if type(text) == "string" then text else read_all(text), name or "text", own, is_foreign)
end

function chunks.loadstring(text: string, name: string?): (types.Function?, string?)
    return chunks.load(text, name)
end

return chunks
