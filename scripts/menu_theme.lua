--!strict
-- The colours of the standard menus. A game extends this to change them, or to give a `font`.
return {
    veil = "#05060ab0",
    card = "#151821f7",
    edge = "#ffffff1c",
    accent = "#ffc46b",
    faint = "#a4aab8",
    failure = "#ff9a8c",
    font = nil :: string?,
}
