#!/usr/bin/env python3
"""Makes the showcase's models."""

import layers
import islands
import props
import town

if __name__ == "__main__":
    town.build()
    islands.build()
    for name, mesh in layers.LAYERS.items():
        mesh.save(f"level/{name}")
    props.build()
