local fuel = {}

function fuel.left()
    return 100 - game.time
end

return fuel
