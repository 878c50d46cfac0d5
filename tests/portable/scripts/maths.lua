-- Every function of numbers, on seeded arguments. Each gives a list of results.
local Maths = {}

local function any()
    return (math.random() - 0.5) * 2 ^ math.random(-12, 40)
end

local function small()
    return (math.random() - 0.5) * 20
end

local function arrow()
    return vector.create(small(), small(), small())
end

local EDGES =
    { 0, -0, 1, -1, 0.5, -0.5, 2.5, 2 ^ 31, -2 ^ 31 - 1, 2 ^ 53, 2 ^ 63, -2 ^ 64, 1e308, 5e-324, math.huge, 0 / 0 }

local function edge()
    return EDGES[math.random(#EDGES)]
end

-- Each is written out, since the compiler and the JIT treat a call by its name in their own ways.
function Maths.circle()
    local x, y, unit = any(), small(), math.random() * 2 - 1
    return math.sin(x), math.cos(x), math.tan(x), math.asin(unit), math.acos(unit), math.atan(x), math.atan2(x, y)
end

function Maths.growth()
    local x, y = math.abs(any()), small()
    return math.sinh(y),
        math.cosh(y),
        math.tanh(y),
        math.exp(y),
        math.log(x),
        math.log10(x),
        math.log(x, 2),
        math.log(x, 7)
end

function Maths.powers()
    local x, y, three = math.abs(small()), small(), 3
    return x ^ y, x ^ 2, x ^ 3, x ^ 0.5, x ^ -1, 2 ^ y, 10 ^ y, x ^ three, math.pow(x, y), math.pow(x, 3), math.sqrt(x)
end

function Maths.folded()
    return math.sin(1e22),
        math.cos(0.7),
        math.tan(11),
        math.exp(3.3),
        math.log(0.3),
        1.1 ^ 3.7,
        math.lerp(0.1, 0.7, 0.3)
end

function Maths.blends()
    local a, b, t = any(), any(), math.random()
    return math.lerp(a, b, t), math.map(t, 0.1, 0.9, a, b), a + b * t, math.noise(a, b, t), math.deg(a), math.rad(a)
end

function Maths.rounding()
    local x, y = any(), small()
    return x % y,
        x // y,
        math.fmod(x, y),
        math.round(x),
        math.floor(x),
        math.ceil(x),
        math.ldexp(y, 9),
        math.frexp(x),
        math.modf(x)
end

function Maths.vectors()
    local a, b = arrow(), arrow()
    local unit, between = vector.normalize(a), vector.lerp(a, b, math.random())
    return vector.dot(a, b),
        vector.magnitude(a),
        vector.angle(a, b),
        vector.cross(a, b),
        unit,
        between,
        a * b + a,
        a / small()
end

function Maths.edges()
    local x, y = edge(), edge()
    return math.min(x, y),
        math.max(x, y),
        math.sign(x),
        math.round(x),
        x % y,
        x ^ y,
        math.sin(x),
        math.atan2(x, y),
        math.log(x)
end

function Maths.integers()
    local x, y = edge(), any()
    return bit32.bxor(x, y), bit32.lshift(y, 3), bit32.rrotate(y, 7), string.format("%d %x %5i", x, y, y)
end

function Maths.texts()
    local x, y = any(), edge()
    local formatted = string.format("%g %e %.3f %.17g %g %f %5.1E", x, x, x, x, y, y, y)
    return formatted,
        tonumber(string.format("%.12e", x)),
        tonumber("0x1.8p3"),
        tonumber("ffffffffff", 16),
        tonumber("1e999")
end

function Maths.bits()
    local x, y, bytes = edge(), edge(), buffer.create(12)
    buffer.writef32(bytes, 0, x / y)
    buffer.writef64(bytes, 4, -(x * y))
    return buffer.readu32(bytes, 0), buffer.readu32(bytes, 8), string.byte(string.pack(">d", x - y), 1, 2)
end

function Maths.engine()
    local probe = world.find("probe") or world.spawn({ name = "probe" })
    probe.rotation = arrow() * 18
    local forward = probe.forward
    probe:look_at(arrow())
    return forward, probe.rotation
end

return Maths
