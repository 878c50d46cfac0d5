title-begin = New game
title-continue = Continue
title-joining = Friends join with a gamepad’s button, or with the right Shift key.
name-question = What are you called?
name-done = That is my name
bag-worn = worn
option-screen_shake = Screen shake

action-move_forward = Up
action-move_back = Down
action-move_left = Left
action-move_right = Right
action-attack = Sword
action-flame = Flame
action-roll = Roll
action-use = Talk or use
action-drink = Drink
action-bag = Bag
key-space = Space

place-village = Alderwick
place-barrow = The Barrow

goal-elder = Speak to Elder Maren by the hearth
goal-barrow = Follow the road north to the barrow
goal-seals = Find the sun and moon seals: { $count } of 2
goal-door = Open the king’s door at the crossing
goal-king = Defeat the Rime King
goal-judge = Take the ember from the king
goal-hearth = Bring the ember to the village hearth
goal-iron = Bring the star iron to Brann the smith

prompt-talk = [key=use] Talk
prompt-open = [key=use] Open
prompt-help = [key=use] Help up
prompt-rest = [key=use] Rest
prompt-hearth = [key=use] Light the hearth
prompt-door = [key=use] Set the seals
prompt-enter = [key=use] Enter the barrow
prompt-leave = [key=use] Leave the barrow
prompt-home = [key=use] Travel to the village
prompt-return = [key=use] Travel to the barrow
prompt-ice = [key=flame] The elder’s flame melts ice
prompt-brazier = [key=flame] Light the brazier
prompt-ward = This ward stands while its guards do
prompt-sun-ward = This ward yields to four fires at once

notice-defeat = The cold takes you, but not for good.
notice-rested = You are rested, and the game is saved.
notice-braziers = Braziers burning: { $count } of { $all }.
notice-sealed = The door has two hollows: a sun and a moon.
notice-cold = No spark will catch. It needs its ember.

item-coin = Coins
about-coin = The party shares one purse. Isa in the village has wares.
item-draught = Healing draught
about-draught = Mends a wound. Choose it to drink it.
item-oak_charm = Oak charm
about-oak_charm = Gives more health while it is worn. Choose it to wear it.
item-fox_charm = Fox charm
about-fox_charm = The flame comes back sooner while it is worn. Choose it to wear it.
item-sun_seal = Sun seal
about-sun_seal = One of the two that open the king’s door.
item-moon_seal = Moon seal
about-moon_seal = One of the two that open the king’s door.
item-star_iron = Star iron
about-star_iron = It fell from the sky. A smith could make good use of it.
item-ember = The ember
about-ember = The heart of Alderwick’s hearth, and still warm.

answer-go-on = Go on
answer-bye = Farewell.
answer-later = Not yet.

name-elder = Elder Maren
elder-greeting = { $name }! Look at our hearth. It burned for three hundred years, and last night the Rime King came down from the barrow and lifted out its ember.
elder-plea = The snow is already in the pass. Without the ember, it will be over our roofs in a week. Will you bring it back?
elder-accept = I will bring it back.
elder-who = Who is the Rime King?
elder-who-reply = One of us, they say, long ago. Nobody living knows his name. The dead in the barrow might.
elder-pay = What is in it for me?
elder-pay-reply = Apart from your toes? Here are ten coins. Spend them at Isa’s stall.
elder-lantern = I saved one spark, and now it is in your lantern. Throw it with [key=flame], and it will melt the ice on the north road.
elder-again = Let me see to those bruises, { $name }. There. The barrow is at the top of the north road.
elder-ember = You have it! Quickly, into the hearth with it.
elder-spared = Aldric. So that was his name. He may stay, if he sits well back from the butter.
elder-shattered = We are warm, thanks to you. Still, I wonder what he wanted with it.

name-smith = Brann the smith
smith-greeting = That sword would not frighten a turnip. They buried star iron in the barrow’s east hall. Bring me that, and we shall see.
smith-advice = Any advice until then?
smith-advice-reply = Keep moving while you swing: the third blow is the heavy one. And when the floor turns red, roll with [key=roll].
smith-iron = Star iron! Give it here, { $name }. There is enough for every blade that you have.
smith-forge = Forge it.
smith-done = The best work that I ever did. It bites half as deep again.
smith-proud = Do not chop wood with it.

name-herbalist = Isa the herbalist
herbalist-greeting = The frost has had my whole garden, but the bottles are full. What do you need?
herbalist-sold = May you never need it. Anything else?
herbalist-short = Your purse is too light, dear. People do hide coins in urns.
buy-draught = A healing draught, for { $draught } coins.
buy-oak_charm = An oak charm, which gives more health, for { $oak_charm } coins.

name-child = Pip
child-riddle = Guess my riddle and you get my treasure! Feed me and I grow. Give me a drink and I die. What am I?
child-wolf = A wolf.
child-fire = A fire.
child-river = A river.
child-right = Yes! This is my fox charm. It makes flames quick. Look in your bag, with [key=bag].
child-wrong = No! Think of something that we have not got any more.
child-again = When I am big I shall be called { $name } too.
child-feast = I can feel my ears again!

name-warden = The warden
warden-greeting = A warm one! I have kept this gate for three hundred years, and you are the first to wipe your feet. Ask what you like.
warden-way = How do I reach the king?
warden-way-reply = His door takes two seals. The sun’s lies west, behind four braziers. The moon’s lies east, behind things with large fists.
warden-king = Who was he?
warden-king-reply = [b]Aldric[/b], who built your hearth. He went for firewood one winter, and nobody went to look for him. Say his name, if he ever stops to listen.
warden-after = It is so quiet now. I may try sleeping.

name-king = The Rime King
name-guest_king = Aldric
king-roar-1 = “Who brings fire into my hall?”
king-roar-2 = “Up, my guards! Put out that light!”
king-roar-3 = “It is mine! I only want to be warm!”
king-beaten = Enough. I held it all night against my heart, and I felt nothing.
king-plea = Every winter I watched your fire from the hill. Take it, then. What will you do with me?
king-spare = Come home, Aldric. A fire only warms in company.
king-shatter = End this winter for good.
king-thanks = Aldric. Yes, that was it. Go ahead by the waystone, { $name }. I will follow.
king-after = Go and light it. I know the way.
king-feast = I believe that I am dripping. How wonderful.

ending-title = The hearth burns again
ending-spared = The snow drew back up the pass, and a tall guest came down it. Alderwick made room for him by the fire that he had built, and no winter there was ever cruel again.
ending-shattered = The snow drew back up the pass, and Alderwick danced until morning. The barrow stands empty now. On still nights, some say, a cold wind comes down to look at the fire.
ending-tally = { $names }  —  { $time }  —  { $count } foes beaten
