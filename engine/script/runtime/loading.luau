--!strict
-- Rust calls these functions while files load.
local declarations = require("./declarations")
local environments = require("./environments")
local patches = require("./patches")
local scripts = require("./scripts")
local types = require("./types")

local loading = {
    publish = environments.set_engine_globals,
    new_globals = environments.new_own,
    derive = patches.derive,
    inherit_fields = patches.inherit_fields,
    declarations = declarations.read,
}

-- The top levels last ran in this `_G`, which is yet to be installed or thrown away.
local newest: types.Table? = nil

-- A file in a library's folder may have functions with these names, and must not run unasked because of them.
local RELOAD_CALLBACKS: types.Set<unknown> = { on_reload = true, migrate = true }

function loading.is_behaviour(module: types.Table): boolean
    return scripts.is_behaviour(module, RELOAD_CALLBACKS)
end

-- The result is a new `_G`, in which every top level is to run again.
function loading.begin(): types.Table
    local globals = environments.new_shared()
    environments.set_shared(globals)
    newest = globals
    return globals
end

-- The table becomes the `_G` of the code in play.
function loading.use(globals: types.Table)
    environments.set_shared(globals)
    patches.keep_only(globals, newest)
end

return loading
