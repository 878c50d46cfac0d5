use std::ffi::c_int;

use mlua::{Function, Lua, ffi};

use super::walk::{Item, ROOTS, Walk};
use super::{BUFFER, END, ENTITY, FALSE, NUMBER, SEEN, TABLE, TEXT, TRUE, VECTOR, WHOLE};
use crate::data::Writer;
use crate::script::host::Host;

impl Walk<'_> {
    #[inline]
    fn write(&mut self, out: &mut Writer, item: Item, at: c_int) {
        let seen = match item {
            Item::Text(bytes) | Item::Buffer(bytes) => self.recall(bytes.as_ptr().cast()),
            Item::Table { pointer, .. } => self.recall(pointer),
            _ => None,
        };
        match (item, seen) {
            (_, Some(number)) => out.byte(SEEN).whole(number),
            (Item::Bool(flag), _) => _ = out.byte(if flag { TRUE } else { FALSE }),
            (Item::Number(number), _) if f64::from(number as u32).to_bits() == number.to_bits() => {
                out.byte(WHOLE).whole(number as u64)
            }
            (Item::Number(number), _) => out.byte(NUMBER).number(number),
            (Item::Vector(vector), _) => out.byte(VECTOR).vector(vector),
            (Item::Entity(id), _) => out.byte(ENTITY).whole(id),
            (Item::Text(bytes), _) => out.byte(TEXT).bytes(bytes),
            (Item::Buffer(bytes), _) => out.byte(BUFFER).bytes(bytes),
            (Item::Table { tag, frozen, .. }, _) => {
                out.byte(TABLE).byte(frozen.into()).whole(unsafe { ffi::lua_objlen(self.lua, at) } as u64);
                out.bytes(tag.as_bytes());
                self.enqueue(at);
            }
            (Item::Unsaveable, _) => {}
        }
    }

    /// Returns how many entries were written, and whether any had to be left out.
    fn write_entries(&mut self, out: &mut Writer, of_entity: bool) -> (usize, bool) {
        let (mut count, mut lossy) = (0, false);
        self.entries(of_entity, |walk, key, value| match (key, value) {
            (Item::Unsaveable, _) | (_, Item::Unsaveable) => lossy = true,
            _ => {
                walk.write(out, key, -2);
                walk.write(out, value, -1);
                count += 1;
            }
        });
        out.byte(END);
        (count, lossy)
    }
}

/// What cannot be saved is left out, and the first such thing is named.
pub fn encode(lua: &Lua, host: &Host) -> mlua::Result<(Vec<u8>, Option<String>)> {
    let (mut bytes, lossy): (Vec<u8>, bool) = Walk::run(lua, host, |walk| {
        let (mut out, mut lossy) = (Writer::default(), false);
        walk.entities(|walk, id| {
            let start = out.0.len();
            out.whole(id);
            let size_at = out.0.len();
            out.byte(0);
            let (count, left_out) = walk.write_entries(&mut out, true);
            out.0[size_at] = count.min(127) as u8;
            out.0.truncate(if count == 0 { start } else { usize::MAX });
            lossy |= left_out;
        });
        out.whole(0);
        ROOTS.into_iter().for_each(|root| walk.write(&mut out, walk.item(root), root));
        walk.drain(|walk| lossy |= walk.write_entries(&mut out, false).1);
        (out.0, lossy)
    })?;
    bytes.shrink_to_fit();
    let why = lossy.then(|| host.runtime().persist.get::<Function>("explain")?.call(())).transpose()?;
    Ok((bytes, why))
}
