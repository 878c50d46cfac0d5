--!strict
return { fields = { updates = 0 }, shared = { "updates" } }
