--!strict
-- The thing to collect. main.lua keeps the count.
local Spark: Behaviour = { fields = {} }

function Spark:start()
    signal.send("spark_placed")
end

function Spark:on_enter()
    signal.send("spark_taken")
    audio.play("sounds/spark", { pitch = 0.97 + math.random() * 0.06 })
    particles.create("twinkle", { position = self.world_position })
    self:despawn()
end

return Spark
