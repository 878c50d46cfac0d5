# The globals of a Tallow script, for selene. The type checker knows their members and arguments.
base: luau
globals:
  audio: { any: true }
  data: { any: true } # Only a rule has it.
  extend: { any: true }
  field: { any: true }
  game: { any: true }
  input: { any: true }
  load: { any: true }
  particles: { any: true }
  physics: { any: true }
  render: { any: true }
  require: { any: true }
  settings: { any: true }
  signal: { any: true }
  sprites: { any: true }
  start: { any: true }
  test: { any: true }
  ticks: { any: true }
  tide: { any: true } # Only content/tide has it.
  tilemaps: { any: true }
  navigation: { any: true }
  debug_draw: { any: true }
  online: { any: true }
  ui: { any: true }
  wait: { any: true }
  world: { any: true }
  # Newer than selene's list.
  buffer.readbits: { any: true }
  buffer.writebits: { any: true }
  math.isfinite: { any: true }
  math.isinf: { any: true }
  math.isnan: { any: true }
  vector.lerp: { any: true }
