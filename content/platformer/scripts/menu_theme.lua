--!strict
-- The standard pause menu, in this game's colours and letters.
local theme = extend("menu_theme")

theme.font = "fonts/wick.ttf"
theme.veil = "#150f24b0"
theme.card = "#2a1b35f8"
theme.accent = "#ffd24a"
theme.faint = "#b9a8d0"

return theme
