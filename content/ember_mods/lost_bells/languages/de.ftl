goal-shepherd = Frag den Schäfer, was ihn bedrückt
goal-bells = Finde die Glocken: { $count } von 3
goal-bells-back = Bring Schäfer Tam die Glocken

item-bell = Schafsglocke
about-bell = Etwas verbeult. Schäfer Tam vermisst drei davon.
item-wool_charm = Wollamulett
about-wool_charm = Dämpft jeden Schlag. Wähle es, um es anzulegen.

name-shepherd = Schäfer Tam
shepherd-plea = Die Frostwichte haben meinen Schafen die Glocken gestohlen! Wenn der Schnee kommt, finde ich sie nie wieder: Weiß auf Weiß, { $name }.
shepherd-accept = Ich suche sie.
shepherd-hint = Eine hörte ich auf dem Steg läuten und eine hoch im Pass. Die dritte ist im Hügelgrab, bei den Wachen.
shepherd-thanks = Hör dir das an! Nimm dieses Amulett. Es ist aus ihrer besten Wolle und dämpft jeden Schlag. Ich habe für jeden von euch eins.
shepherd-content = Jetzt kann ich vor lauter Gebimmel nicht schlafen. Herrlich.
