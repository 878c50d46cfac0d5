--!strict
-- This keeps the tables in which scripts look up their globals.
--
-- A script looks a global up among its own, then the engine's, then in `_G`, and assigns it in `_G`. It has one of its
-- own where it assigns one of the engine's names, or where the top levels of two files define the same name.
local types = require("./types")

type Table = types.Table
type File = { pack: string, defines: types.Set<unknown> }

local environments = {}

local engine: Table = {}
local EngineMeta: Table = {}
local shared: Table = {}

-- While files load, each is known by its own globals.
local files: { [Table]: File } = {}
-- For each name in `_G`, these are the own globals of the file that defined it.
local definers: { [unknown]: Table } = {}

local OwnMeta = { __index = engine }

function OwnMeta.__newindex(own: Table, name: unknown, value: unknown)
    local file, definer = files[own], definers[name]
    local defines = file and file.defines[name]
    local is_second = defines and definer ~= nil and definer ~= own
    if rawget(engine, name) ~= nil or (is_second and files[definer].pack ~= file.pack) then
        rawset(own, name, value)
        return
    elseif is_second then
        rawset(definer, name, rawget(shared, name))
    end
    if defines then
        definers[name] = own
    end
    shared[name] = value
end

-- A chunk that `load` was given globals for has them as item 1 of its own.
local ForeignMeta = {}

function ForeignMeta.__index(own: Table, name: unknown): unknown
    local is_helper = type(name) == "string" and string.sub(name, 1, 8) == "__tallow"
    return if is_helper then rawget(engine, name) else (rawget(own, 1) :: Table)[name]
end

function ForeignMeta.__newindex(own: Table, name: unknown, value: unknown)
    (rawget(own, 1) :: Table)[name] = value
end

table.freeze(OwnMeta)
table.freeze(ForeignMeta)
environments.OwnMeta = OwnMeta
environments.ForeignMeta = ForeignMeta

-- Rust calls this once, when the engine's globals are complete.
function environments.set_engine_globals(globals: Table)
    for name, value in next, globals do
        engine[name] = value
    end
    setmetatable(engine, EngineMeta)
    table.freeze(engine)
    EngineMeta.__metatable = "globals"
end

-- The table becomes the `_G` of all scripts.
function environments.set_shared(globals: Table)
    shared, EngineMeta.__index, files, definers = globals, globals, {}, {}
end

function environments.shared(): Table
    return shared
end

-- The result is a `_G` in which no script has run.
function environments.new_shared(): Table
    local globals: Table = {}
    for name, value in next, engine do
        globals[name] = if string.sub(name :: string, 1, 8) ~= "__tallow" then value else nil
    end
    globals._G = globals
    globals.package = { config = "/\n;\n?\n!\n-\n", path = "", cpath = "", loaded = {}, preload = {} }
    return globals
end

-- The result is a chunk's own globals. A file that is loading gives its pack, and the names that it defines.
function environments.new_own(pack: string?, defines: { string }?): Table
    local own = setmetatable({}, OwnMeta) :: Table
    if pack and defines then
        local file: File = { pack = pack, defines = {} }
        for _, name in defines do
            file.defines[name] = true
        end
        files[own] = file
    end
    return own
end

-- The result is the globals of a chunk that reads and writes this table in place of `_G`.
function environments.new_foreign(globals: Table): Table
    return setmetatable({ globals }, ForeignMeta) :: Table
end

return environments
