option-winter_health = Lebenskraft und Münzen der Gegner
option-winter_damage = Schaden der Gegner
option-winter_speed = Tempo der Gegner
option-winter_auras = Frost um die Gegner
