--!strict
-- The camera's moves, for film.lua. Each goes between two places, and turns between two points that it looks at.
local function shot(seconds: number, from: vector, to: vector, at_first: vector, at_last: vector?)
    return { seconds = seconds, from = from, to = to, at_first = at_first, at_last = at_last or at_first }
end

local v = vector.create

return {
    title = shot(40, v(4.3, 1.9, 13.4), v(5.4, 2.6, 12.6), v(7.4, 3.7, -20)),
    storm = shot(6, v(26, 6, -62), v(28, 8, -72), v(39, 16, -113)),
    lost_ship = shot(4, v(104, 1.5, -106), v(106, 2.2, -110), v(125, 6, -128)),
    lamplighter = shot(3, v(6, 5, 13), v(2.6, 2.3, 9.8), v(12, 8, -60), v(8, 0, -30)),
    relit = shot(6, v(35, 23, -106), v(16, 19, -78), v(39, 23, -113), v(39, 18, -113)),
    homeward = shot(6, v(56, 1.2, -28), v(50, 2.5, -24), v(66, 8, -66), v(56, 8, -62)),
    welcome = shot(30, v(27, 1.2, 9), v(24, 2.6, 13), v(22, 12, -45)),
}
