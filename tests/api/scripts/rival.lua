--!strict
return { fields = { updates = 0 } }
