--!strict
-- Names no enemy: whatever has the `enemy` component is one.
local health: number = settings.option("winter_health")
local damage: number = settings.option("winter_damage")
local speed: number = settings.option("winter_speed")

for _, entity in data.entities() do
    local enemy = entity.enemy
    if not enemy then
        continue
    end
    enemy.damage *= damage
    enemy.shard_damage *= damage
    enemy.rest /= speed
    enemy.coins = math.ceil(enemy.coins * health)
    if entity.health then
        entity.health.full *= health
    end
    if entity.nav_agent then
        entity.nav_agent.speed *= speed
    end
    if settings.option("winter_auras") then
        entity.entities.winter_aura = { position = vector.create(0, 0.8, 0), emitter = { type = "winter_aura" } }
    end
end
