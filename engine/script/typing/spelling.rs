//! Tells a misspelt name from another name.

/// The name among `known` of which `given` is surely a misspelling. This is stricter than the guesses in other
/// messages, since it decides whether there is a message at all.
pub(super) fn nearest<'k>(given: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    let near = known.into_iter().filter_map(|name| Some((distance(given, name)?, name)));
    near.min().map(|(_, name)| name)
}

/// How many slips of the hand make one name of the other, if those are few for its length.
fn distance(given: &str, known: &str) -> Option<usize> {
    let plain = |name: &str| name[..1].to_lowercase() + &name[1..].replace('_', "").to_lowercase();
    let is_name = |name: &str| name.is_ascii() && (2..=64).contains(&name.len());
    if given == known || !is_name(given) || !is_name(known) || given.starts_with('_') != known.starts_with('_') {
        return None;
    }
    let (given, known) = (plain(given), plain(known));
    let letters = |name: &str| name.replace(|letter: char| letter.is_ascii_digit(), "");
    let allowed = match given.len().max(known.len()) {
        // `speed2` is a second speed.
        _ if letters(&given) == letters(&known) => 0,
        // `sight` is not `light`.
        ..=5 if given[..1] != known[..1] => 0,
        ..=3 => 0,
        4..=8 => 1,
        _ => 2,
    };
    let distance = strsim::osa_distance(&given, &known);
    (distance <= allowed && (distance == 0 || !are_a_pair(&given, &known))).then_some(distance)
}

/// Whether two names differ only as `offset_x` and `offset_y`, or `min_speed` and `max_speed`, do.
fn are_a_pair(a: &str, b: &str) -> bool {
    let without_axis = |name: &str| name.strip_suffix(['x', 'y', 'z']).map(str::to_owned);
    without_axis(a).is_some_and(|stem| Some(stem) == without_axis(b))
        || a.replace("min", "max") == b.replace("min", "max")
}
