--!strict
-- Globals, `require` and `load`.
--
-- A script looks a global up among its own, then the engine's, then in `_G`, and assigns it in `_G`. It has one of its
-- own where it assigns one of the engine's names, or where the top levels of two files define the same name.
local native: any, core: any, entities: any = ...

local loading: any = {}
local call: any = native.call_unyielding

local MAX_TEXT = 2 ^ 20

local engine: any = {}
local to_shared: any = {}
local shared: any = {}

type File = { pack: string, defines: { [string]: boolean } }
-- While files load: each one by its globals, and the globals of the one whose definition of a name `_G` has.
local files: { [any]: File }, definers: { [any]: any } = {}, {}

local Globals: any = { __index = engine }

function Globals.__newindex(own: any, name: any, value: any)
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

-- For a chunk that `load` was given globals for, which it has as its item 1.
local Foreign: any = {}

function Foreign.__index(own: any, name: any): any
    local is_helper = type(name) == "string" and string.sub(name, 1, 8) == "__tallow"
    return if is_helper then rawget(engine, name) else (rawget(own, 1) :: any)[name]
end

function Foreign.__newindex(own: any, name: any, value: any)
    (rawget(own, 1) :: any)[name] = value
end

loading.builtins = { ["(globals)"] = table.freeze(Globals :: {}), ["(foreign globals)"] = table.freeze(Foreign :: {}) }

function loading.publish(globals: any)
    for name, value in next, globals do
        engine[name] = value
    end
    table.freeze((setmetatable(engine, to_shared) :: any) :: {})
    to_shared.__metatable = "globals"
end

-- By `_G` and library: a copy of that from before each `extend`, the newest first.
local patched: any = {}
-- The `_G` that top levels last ran in, which is yet to be installed or thrown away.
local newest: any = nil

local function share(globals: any)
    shared, to_shared.__index, files, definers = globals, globals, {}, {}
end

-- Makes this the `_G` of all scripts.
function loading.use(globals: any)
    share(globals)
    for key in patched do
        patched[key] = if key == globals or key == newest then patched[key] else nil
    end
end

function loading.shared(): any
    return shared
end

-- Makes a new `_G`, for every top level to run in again.
function loading.begin(): any
    local globals: any = {}
    for name, value in next, engine do
        globals[name] = if string.sub(name, 1, 8) ~= "__tallow" then value else nil
    end
    globals._G = globals
    globals.package = { config = "/\n;\n?\n!\n-\n", path = "", cpath = "", loaded = {}, preload = {} }
    share(globals)
    newest = globals
    return globals
end

-- A chunk's own globals. For a file that is loading, `pack` is its pack, and `defines` the names that it defines.
function loading.new_globals(pack: string?, defines: { string }?): any
    local own = setmetatable({}, Globals)
    if pack and defines then
        local file: File = { pack = pack, defines = {} }
        for _, name in defines do
            file.defines[name] = true
        end
        files[own] = file
    end
    return own
end

local function of_package(key: string): any
    local package = rawget(shared, "package")
    local found = type(package) == "table" and rawget(package, key)
    return if type(found) == "table" then found else {}
end

function loading.require(name: string): any
    core.expect(type(name) == "string", "require", "a script's name", name)
    local loaded = of_package("loaded")
    local value, loader, own_name = rawget(loaded, name), rawget(of_package("preload"), name), name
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

local function read_all(reader: any): string
    local pieces: { string }, length = {}, 0
    repeat
        local piece: any = call(reader) or ""
        core.expect(type(piece) == "string", "load", "a function that gives text", piece)
        pieces[#pieces + 1] = piece
        length += #piece
    until piece == "" or length > MAX_TEXT
    return table.concat(pieces)
end

function loading.load(text: any, name: string?, _mode: string?, globals: any): (any, string?)
    core.expect(type(text) == "string" or type(text) == "function", "load", "text", text)
    core.expect(type(name or "") == "string", "load", "a name second", name)
    core.expect(type(globals or {}) == "table", "load", "a table of globals fourth", globals)
    local is_foreign = globals ~= nil and not rawequal(globals, shared)
    local own = if is_foreign then setmetatable({ globals }, Foreign) else loading.new_globals()
    return native.load(if type(text) == "string" then text else read_all(text), name or "text", own, is_foreign)
end

function loading.loadstring(text: string, name: string?): (any, string?)
    return loading.load(text, name)
end

local function is_behaviour(module: any): boolean
    for key in next, entities.CALLBACKS do
        if rawget(module, key) ~= nil then
            return true
        end
    end
    return rawget(module, "fields") ~= nil
end

-- Returns the table to change, and the one to call. A library is changed in place, since its own functions and objects
-- hold it. A behaviour is copied, so that it can run without the mod. The copy's `fields` can be added to, or replaced:
-- they are merged later.
function loading.derive(base: any): (any, any)
    core.expect(type(base) == "table", "extend", "a script that returns a table", base)
    local derived = table.clone(base)
    if not is_behaviour(base) and not table.isfrozen(base) then
        patched[shared] = patched[shared] or {}
        patched[shared][base] = { table.clone(base), table.unpack(patched[shared][base] or {}) }
        return base, derived
    end
    derived.fields, derived.shared = table.clone(base.fields or {}), base.shared and table.clone(base.shared)
    return derived, base
end

-- The function that a library had under this key before it was extended with the present one, if it had any.
function loading.unpatched(library: any, key: any): any
    for _, earlier: any in (patched[shared] and patched[shared][library] or {}) :: { any } do
        if not rawequal(rawget(earlier, key), rawget(library, key)) then
            return if type(rawget(earlier, key)) == "function" then rawget(earlier, key) else nil
        end
    end
    return nil
end

-- Gives a script that extends another the fields of that one which it lacks.
function loading.inherit_fields(module: any, base: any)
    local found = type(module) == "table" and rawget(module, "fields")
    if type(found) == "table" and not table.isfrozen(found) then
        local fields: { [any]: any } = found :: any
        for name, default in next, (rawget(base, "fields") or {}) :: any do
            rawset(fields, name, if rawget(fields, name) == nil then default else rawget(fields, name))
        end
    end
end

return loading
