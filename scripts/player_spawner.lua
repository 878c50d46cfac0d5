--!strict
-- Gives each player who has no figure one, here. See prefabs/player_spawner.toml.
local PlayerSpawner: Behaviour = {
    fields = {
        spawns = "player", -- the prefab
        steered_by = "player", -- its behaviour that has a `player` field
        spacing = vector.create(1.5, 0, 0), -- metres from each player's place to the next
        -- Whether the figure of a player who leaves stays as it is, for when they come back.
        keeps_figures = true,
    },
}

function PlayerSpawner:figure_of(player: number): Entity?
    for _, figure in world.query(self.steered_by) do
        if figure.player == player then
            return figure
        end
    end
    return nil
end

function PlayerSpawner:start()
    for _, player in game.players do
        if not self:figure_of(player) then
            local behaviours: any = { [self.steered_by] = { player = player } }
            local position = self.world_position + self.spacing * (player - 1)
            world.spawn({ prefab = self.spawns, position = position, behaviours = behaviours })
        end
    end
end

function PlayerSpawner:on_signal(name: string, player: any)
    if name == "player_joined" or name == "scene_loaded" then
        PlayerSpawner.start(self)
    elseif name == "player_left" and not self.keeps_figures then
        local figure = self:figure_of(player)
        if figure then
            figure:despawn()
        end
    end
end

return PlayerSpawner
