local Beacon, base = extend("lamp")

function Beacon:kindle()
    base.kindle(self)
    base.kindel(self) -- wrong
    self.sped = 3 -- wrong
end

return Beacon
