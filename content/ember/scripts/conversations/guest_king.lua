--!strict
return function(talk: Entity)
    wait(talk:say("king-feast"))
end
