goal-shepherd = See what troubles the shepherd
goal-bells = Find the lost bells: { $count } of 3
goal-bells-back = Bring the bells to Tam the shepherd

item-bell = Sheep’s bell
about-bell = A little dented. Tam the shepherd is missing three.
item-wool_charm = Wool charm
about-wool_charm = Softens every blow while it is worn. Choose it to wear it.

name-shepherd = Tam the shepherd
shepherd-plea = Those frost imps stole the bells off my sheep! If the snow comes, I shall never find them: white on white, { $name }.
shepherd-accept = I will look for them.
shepherd-hint = I heard one ring on the pier, and one high in the pass. The third went into the barrow, as far as the guards.
shepherd-thanks = Listen to that! Take this charm. It is their best wool, and softens any blow. I have one for each of you.
shepherd-content = Now I cannot sleep for the ringing. It is lovely.
