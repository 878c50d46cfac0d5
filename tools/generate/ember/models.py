#!/usr/bin/env python3
"""Makes the models, the terrain and the solid shapes of content/ember and its mods."""

import barrow
import buildings
import figures
import moves
import things
import valley

if __name__ == "__main__":
    for module in (moves, figures, buildings, things, barrow, valley):
        module.build()
