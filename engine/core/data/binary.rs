//! The binary form of a [`Value`], and the pieces that it is written with. Saves hold it, so it never changes.

use glam::Vec3;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{DataError, Entity, Table, Value};

#[derive(Default)]
struct Writer(Vec<u8>);

impl Writer {
    #[inline]
    pub(crate) fn byte(&mut self, byte: u8) -> &mut Writer {
        self.0.push(byte);
        self
    }

    /// Seven bits a byte, lowest first.
    #[inline]
    pub(crate) fn whole(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    #[inline]
    pub(crate) fn number(&mut self, number: f64) {
        self.0.extend_from_slice(&number.to_le_bytes());
    }

    #[inline]
    pub(crate) fn vector(&mut self, vector: Vec3) {
        self.0.extend_from_slice(vector.to_array().map(f32::to_le_bytes).as_flattened());
    }

    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        self.whole(bytes.len() as u64);
        self.0.extend_from_slice(bytes);
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Nil => _ = self.byte(0),
            Value::Bool(flag) => _ = self.byte(1 + u8::from(*flag)),
            Value::Number(number) => self.byte(3).number(*number),
            Value::Text(text) => self.byte(4).bytes(text.as_bytes()),
            Value::Vector(vector) => self.byte(5).vector(*vector),
            Value::Entity(entity) => self.byte(6).whole(entity.0),
            Value::List(items) => {
                self.byte(7).whole(items.len() as u64);
                items.iter().for_each(|item| self.value(item));
            }
            Value::Table(table) => self.table(table),
        }
    }

    fn table(&mut self, table: &Table) {
        self.byte(8).whole(table.len() as u64);
        for (key, item) in table {
            self.bytes(key.as_bytes());
            self.value(item);
        }
    }
}

/// A value in its binary form, for keeping many: a table takes a tenth of the memory that way.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Packed(Box<[u8]>);

impl Packed {
    pub(crate) fn of(value: &Value) -> Packed {
        Packed::written(|writer| writer.value(value))
    }

    pub(crate) fn of_table(table: &Table) -> Packed {
        Packed::written(|writer| writer.table(table))
    }

    fn written(write: impl FnOnce(&mut Writer)) -> Packed {
        let mut writer = Writer(Vec::with_capacity(512));
        write(&mut writer);
        Packed(writer.0[..].into())
    }

    pub(crate) fn unpack(&self) -> Value {
        Reader(&self.0).value(0).unwrap_or_default()
    }
}

/// The bytes not yet read. It trusts no length in them.
pub(crate) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub(crate) fn malformed() -> DataError {
        DataError::new("a saved value is cut short, nested too deep or of no known type")
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N], DataError> {
        let (taken, rest) = self.0.split_first_chunk().ok_or_else(Reader::malformed)?;
        self.0 = rest;
        Ok(*taken)
    }

    #[inline]
    pub(crate) fn byte(&mut self) -> Result<u8, DataError> {
        self.array().map(|[byte]| byte)
    }

    #[inline]
    pub(crate) fn whole(&mut self) -> Result<u64, DataError> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(Reader::malformed())
    }

    #[inline]
    pub(crate) fn number(&mut self) -> Result<f64, DataError> {
        self.array().map(f64::from_le_bytes)
    }

    #[inline]
    pub(crate) fn vector(&mut self) -> Result<Vec3, DataError> {
        Ok(Vec3::from_array([self.array()?, self.array()?, self.array()?].map(f32::from_le_bytes)))
    }

    pub(crate) fn bytes(&mut self) -> Result<&'a [u8], DataError> {
        let length = self.whole()? as usize;
        self.0.split_off(..length).ok_or_else(Reader::malformed)
    }

    fn text(&mut self) -> Result<String, DataError> {
        String::from_utf8(self.bytes()?.to_vec()).map_err(|_| Reader::malformed())
    }

    /// The engine wraps authors' values in a few tables of its own, hence the room beyond their limit.
    fn value(&mut self, depth: usize) -> Result<Value, DataError> {
        Ok(match self.byte()? {
            _ if depth > 2 * Value::MAX_DEPTH => return Err(Reader::malformed()),
            0 => Value::Nil,
            flag @ (1 | 2) => Value::Bool(flag == 2),
            3 => Value::Number(self.number()?),
            4 => Value::Text(self.text()?),
            5 => Value::Vector(self.vector()?),
            6 => Value::Entity(Entity(self.whole()?)),
            7 => Value::List((0..self.whole()?).map(|_| self.value(depth + 1)).collect::<Result<_, _>>()?),
            8 => {
                let mut table = Table::new();
                for _ in 0..self.whole()? {
                    table.insert(self.text()?, self.value(depth + 1)?);
                }
                Value::Table(table)
            }
            _ => return Err(Reader::malformed()),
        })
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut writer = Writer::default();
        writer.value(self);
        serializer.serialize_bytes(&writer.0)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
        Reader(<&[u8]>::deserialize(deserializer)?).value(0).map_err(D::Error::custom)
    }
}
