title-begin = Neues Spiel
title-continue = Fortsetzen
title-joining = Freunde steigen mit einer Gamepad-Taste oder der rechten Umschalttaste ein.
name-question = Wie heißt du?
name-done = So heiße ich
bag-worn = angelegt
option-screen_shake = Bildwackeln

action-move_forward = Hoch
action-move_back = Runter
action-move_left = Links
action-move_right = Rechts
action-attack = Schwert
action-flame = Flamme
action-roll = Rolle
action-use = Reden oder benutzen
action-drink = Trinken
action-bag = Beutel
key-space = Leer

place-village = Erlenwiek
place-barrow = Das Hügelgrab

goal-elder = Sprich am Herd mit der Ältesten Maren
goal-barrow = Folge dem Weg nach Norden zum Hügelgrab
goal-seals = Finde Sonnen- und Mondsiegel: { $count } von 2
goal-door = Öffne das Königstor an der Kreuzung
goal-king = Besiege den Reifkönig
goal-judge = Nimm dem König die Glut ab
goal-hearth = Bring die Glut zum Herd im Dorf
goal-iron = Bring Schmied Brann das Sterneisen

prompt-talk = [key=use] Reden
prompt-open = [key=use] Öffnen
prompt-help = [key=use] Aufhelfen
prompt-rest = [key=use] Rasten
prompt-hearth = [key=use] Den Herd entfachen
prompt-door = [key=use] Die Siegel einsetzen
prompt-enter = [key=use] Das Hügelgrab betreten
prompt-leave = [key=use] Das Hügelgrab verlassen
prompt-home = [key=use] Ins Dorf reisen
prompt-return = [key=use] Zum Hügelgrab reisen
prompt-ice = [key=flame] Die Flamme der Ältesten schmilzt Eis
prompt-brazier = [key=flame] Die Feuerschale entzünden
prompt-ward = Dieser Bann hält, solange seine Wächter stehen
prompt-sun-ward = Dieser Bann weicht vier Feuern zugleich

notice-defeat = Die Kälte holt dich, aber nicht für immer.
notice-rested = Du bist ausgeruht, und das Spiel ist gespeichert.
notice-braziers = Brennende Feuerschalen: { $count } von { $all }.
notice-sealed = Das Tor hat zwei Mulden: eine Sonne und einen Mond.
notice-cold = Kein Funke zündet. Dem Herd fehlt seine Glut.

item-coin = Münzen
about-coin = Die Gruppe teilt sich eine Börse. Isa im Dorf hat Waren.
item-draught = Heiltrank
about-draught = Heilt eine Wunde. Wähle ihn, um ihn zu trinken.
item-oak_charm = Eichenamulett
about-oak_charm = Gibt mehr Lebenskraft. Wähle es, um es anzulegen.
item-fox_charm = Fuchsamulett
about-fox_charm = Die Flamme kehrt schneller zurück. Wähle es, um es anzulegen.
item-sun_seal = Sonnensiegel
about-sun_seal = Eines der beiden, die das Königstor öffnen.
item-moon_seal = Mondsiegel
about-moon_seal = Eines der beiden, die das Königstor öffnen.
item-star_iron = Sterneisen
about-star_iron = Es fiel vom Himmel. Ein Schmied wüsste etwas damit anzufangen.
item-ember = Die Glut
about-ember = Das Herz des Herdes von Erlenwiek, und noch immer warm.

answer-go-on = Weiter
answer-bye = Leb wohl.
answer-later = Noch nicht.

name-elder = Älteste Maren
elder-greeting = { $name }! Sieh dir unseren Herd an. Dreihundert Jahre hat er gebrannt, und letzte Nacht kam der Reifkönig vom Hügelgrab herab und nahm die Glut heraus.
elder-plea = Im Pass liegt schon Schnee. Ohne die Glut liegt er in einer Woche über unseren Dächern. Holst du sie zurück?
elder-accept = Ich hole sie zurück.
elder-who = Wer ist der Reifkönig?
elder-who-reply = Einer von uns, heißt es, vor langer Zeit. Kein Lebender kennt seinen Namen. Die Toten im Hügelgrab vielleicht.
elder-pay = Was springt für mich heraus?
elder-pay-reply = Außer deinen Zehen? Hier sind zehn Münzen. Gib sie an Isas Stand aus.
elder-lantern = Einen Funken konnte ich retten, und nun ist er in deiner Laterne. Wirf ihn mit [key=flame], dann schmilzt das Eis auf dem Nordweg.
elder-again = Zeig mir deine Schrammen, { $name }. So. Das Hügelgrab liegt am Ende des Nordwegs.
elder-ember = Du hast sie! Schnell, in den Herd damit.
elder-spared = Aldric. So hieß er also. Er darf bleiben, wenn er sich von der Butter fernhält.
elder-shattered = Dank dir haben wir es warm. Und doch frage ich mich, was er damit wollte.

name-smith = Schmied Brann
smith-greeting = Mit dem Schwert erschreckst du keine Rübe. In der Osthalle des Hügelgrabs liegt Sterneisen. Bring es mir, dann sehen wir weiter.
smith-advice = Hast du bis dahin einen Rat?
smith-advice-reply = Bleib beim Zuschlagen in Bewegung: Der dritte Hieb ist der schwere. Und wird der Boden rot, roll dich mit [key=roll] weg.
smith-iron = Sterneisen! Her damit, { $name }. Das reicht für alle eure Klingen.
smith-forge = Schmiede es.
smith-done = Meine beste Arbeit. Sie beißt um die Hälfte tiefer.
smith-proud = Hack kein Holz damit.

name-herbalist = Kräuterfrau Isa
herbalist-greeting = Der Frost hat meinen ganzen Garten geholt, aber die Flaschen sind voll. Was brauchst du?
herbalist-sold = Mögest du es nie brauchen. Sonst noch etwas?
herbalist-short = Deine Börse ist zu leicht, mein Kind. Manche Leute verstecken Münzen in Krügen.
buy-draught = Einen Heiltrank für { $draught } Münzen.
buy-oak_charm = Ein Eichenamulett, das mehr Lebenskraft gibt, für { $oak_charm } Münzen.

name-child = Pip
child-riddle = Lös mein Rätsel, dann kriegst du meinen Schatz! Fütterst du mich, wachse ich. Tränkst du mich, sterbe ich. Was bin ich?
child-wolf = Ein Wolf.
child-fire = Ein Feuer.
child-river = Ein Fluss.
child-right = Ja! Das ist mein Fuchsamulett. Es macht Flammen flink. Schau mit [key=bag] in deinen Beutel.
child-wrong = Nein! Denk an etwas, das wir nicht mehr haben.
child-again = Wenn ich groß bin, heiße ich auch { $name }.
child-feast = Ich spüre meine Ohren wieder!

name-warden = Der Torhüter
warden-greeting = Jemand Warmes! Seit dreihundert Jahren hüte ich dieses Tor, und vor dir hat sich niemand die Füße abgetreten. Frag, was du willst.
warden-way = Wie komme ich zum König?
warden-way-reply = Sein Tor verlangt zwei Siegel. Das der Sonne liegt im Westen, hinter vier Feuerschalen. Das des Mondes im Osten, hinter großen Fäusten.
warden-king = Wer war er?
warden-king-reply = [b]Aldric[/b], der euren Herd gebaut hat. Eines Winters ging er Holz holen, und niemand hat ihn gesucht. Nenn seinen Namen, falls er je zuhört.
warden-after = Wie still es jetzt ist. Vielleicht versuche ich zu schlafen.

name-king = Der Reifkönig
name-guest_king = Aldric
king-roar-1 = „Wer bringt Feuer in meine Halle?“
king-roar-2 = „Auf, meine Wachen! Löscht dieses Licht!“
king-roar-3 = „Sie gehört mir! Ich will es doch nur warm haben!“
king-beaten = Genug. Die ganze Nacht hielt ich sie an mein Herz, und ich habe nichts gespürt.
king-plea = Jeden Winter sah ich euer Feuer vom Hügel aus. So nimm sie. Was wird aus mir?
king-spare = Komm heim, Aldric. Ein Feuer wärmt nur in Gesellschaft.
king-shatter = Dieser Winter endet für immer.
king-thanks = Aldric. Ja, so war es. Nimm den Wegstein, { $name }. Ich komme nach.
king-after = Geh und entfache ihn. Ich kenne den Weg.
king-feast = Ich glaube, ich tropfe. Wie wunderbar.

ending-title = Der Herd brennt wieder
ending-spared = Der Schnee zog sich den Pass hinauf zurück, und ein großer Gast kam herab. Erlenwiek machte ihm Platz an dem Herd, den er gebaut hatte, und kein Winter war dort je wieder grausam.
ending-shattered = Der Schnee zog sich den Pass hinauf zurück, und Erlenwiek tanzte bis zum Morgen. Das Hügelgrab steht nun leer. In stillen Nächten, sagt man, kommt ein kalter Wind herab und schaut ins Feuer.
ending-tally = { $names }  —  { $time }  —  { $count } Gegner besiegt
