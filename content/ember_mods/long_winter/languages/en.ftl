option-winter_health = Enemies’ health and coins
option-winter_damage = Enemies’ damage
option-winter_speed = Enemies’ speed
option-winter_auras = Frost about enemies
