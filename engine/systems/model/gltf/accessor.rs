//! Reads a glTF file's arrays of numbers, trusting none of its sizes or offsets.

use std::borrow::Cow;
use std::cell::Cell;

use gltf::json::accessor::{Accessor, ComponentType};
use gltf::json::root::Get;
use gltf::json::validation::{Checked, USize64};
use gltf::json::{Index, Root, buffer};
use serde_json::Value;

use super::ignored::IgnoredList;

/// The most numbers that one model may read out of its buffers: about four million vertices with their triangles.
const MOST_NUMBERS: usize = 64 << 20;

pub(crate) struct Document<'a> {
    pub root: &'a Root,
    /// The same as `root`, for what the `gltf` crate's types leave out.
    pub json: &'a Value,
    pub ignored: IgnoredList,
    buffers: Vec<Cow<'a, [u8]>>,
    numbers_read: Cell<usize>,
}

pub(crate) fn valid<T: Copy>(value: &Checked<T>, what: &str) -> Result<T, String> {
    match value {
        Checked::Valid(value) => Ok(*value),
        Checked::Invalid => Err(format!("it has {what} that glTF does not define")),
    }
}

/// The accessor that a value of the raw JSON refers to.
pub(crate) fn index_in(value: &Value) -> Result<Index<Accessor>, String> {
    let index = value.as_u64().and_then(|index| index.try_into().ok());
    index.map(Index::new).ok_or_else(|| format!("it has {value} in place of an accessor's index"))
}

impl<'a> Document<'a> {
    pub(crate) fn new(root: &'a Root, json: &'a Value, ignored: IgnoredList, buffers: Vec<Cow<'a, [u8]>>) -> Self {
        Self { root, json, ignored, buffers, numbers_read: Cell::new(0) }
    }

    pub(crate) fn get<T>(&self, index: Index<T>) -> Result<&'a T, String>
    where
        Root: Get<T>,
    {
        let kind = || std::any::type_name::<T>().rsplit("::").next().unwrap_or_default().to_lowercase();
        self.root.get(index).ok_or_else(|| format!("it refers to {} {index}, which it does not have", kind()))
    }

    pub(crate) fn view(&self, index: Index<buffer::View>) -> Result<&[u8], String> {
        let view = self.get(index)?;
        let start = view.byte_offset.map_or(0, size);
        let bytes = self.buffers.get(view.buffer.value()).and_then(|buffer| buffer.get(start..));
        bytes
            .and_then(|bytes| bytes.get(..size(view.byte_length)))
            .ok_or_else(|| format!("buffer view {index} reaches past the end of its buffer"))
    }

    /// Counts `numbers` against the limit, before any memory is taken for them.
    pub(crate) fn reserve(&self, numbers: usize) -> Result<(), String> {
        self.numbers_read.set(self.numbers_read.get().saturating_add(numbers));
        if self.numbers_read.get() > MOST_NUMBERS {
            return Err(format!("it is too large: a model may hold at most {MOST_NUMBERS} numbers"));
        }
        Ok(())
    }

    /// Elements of `N` floats. Those that the file's elements are too short for keep their value from `blank`.
    pub(crate) fn floats<const N: usize>(
        &self,
        index: Index<Accessor>,
        blank: [f32; N],
    ) -> Result<Vec<[f32; N]>, String> {
        let normalized = self.get(index)?.normalized;
        let elements = self.read(index, blank, |kind, bytes| float(kind, normalized, bytes))?;
        if !elements.as_flattened().iter().all(|number| number.is_finite()) {
            return Err(format!("accessor {index} holds a number that is not finite"));
        }
        Ok(elements)
    }

    pub(crate) fn integers(&self, index: Index<Accessor>) -> Result<Vec<u32>, String> {
        Ok(self.read(index, [0], |_, bytes| integer(bytes))?.into_flattened())
    }

    fn read<T: Copy, const N: usize>(
        &self,
        index: Index<Accessor>,
        blank: [T; N],
        convert: impl Fn(ComponentType, &[u8]) -> T,
    ) -> Result<Vec<[T; N]>, String> {
        let accessor = self.get(index)?;
        let kind = valid(&accessor.component_type, "a component type")?.0;
        let length = valid(&accessor.type_, "an accessor type")?.multiplicity() * kind.size();
        let count = size(accessor.count);
        self.reserve(count.saturating_mul(N))?;
        let short = || format!("accessor {index} reaches past the end of its data");
        let decode = |bytes: &[u8]| {
            let mut element = blank;
            for (number, bytes) in element.iter_mut().zip(bytes.chunks_exact(kind.size())) {
                *number = convert(kind, bytes);
            }
            element
        };
        let from = |view, offset: USize64| self.view(view)?.get(size(offset)..).ok_or_else(short);

        let mut elements = match accessor.buffer_view {
            None => vec![decode(&vec![0; length]); count],
            Some(view) => {
                let stride = self.get(view)?.byte_stride.map_or(length, |stride| stride.0).max(length);
                let rows = from(view, accessor.byte_offset.unwrap_or_default())?.chunks(stride).take(count);
                rows.filter_map(|row| row.get(..length)).map(decode).collect()
            }
        };
        if elements.len() < count {
            return Err(short());
        }
        if let Some(sparse) = &accessor.sparse {
            let width = valid(&sparse.indices.component_type, "a component type")?.0.size();
            let places = from(sparse.indices.buffer_view, sparse.indices.byte_offset)?.chunks_exact(width);
            let values = from(sparse.values.buffer_view, sparse.values.byte_offset)?.chunks_exact(length);
            if places.len().min(values.len()) < size(sparse.count) {
                return Err(short());
            }
            for (place, value) in places.zip(values).take(size(sparse.count)) {
                *elements.get_mut(integer(place) as usize).ok_or_else(short)? = decode(value);
            }
        }
        Ok(elements)
    }
}

fn size(number: USize64) -> usize {
    number.0.try_into().unwrap_or(usize::MAX)
}

fn integer(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |sum, &byte| sum << 8 | u32::from(byte))
}

fn float(kind: ComponentType, normalized: bool, bytes: &[u8]) -> f32 {
    let bits = integer(bytes);
    let (value, full) = match kind {
        ComponentType::F32 => return f32::from_bits(bits),
        ComponentType::I8 => (f32::from(bits as i8), 127.0),
        ComponentType::U8 => (bits as f32, 255.0),
        ComponentType::I16 => (f32::from(bits as i16), 32767.0),
        ComponentType::U16 => (bits as f32, 65535.0),
        ComponentType::U32 => (bits as f32, u32::MAX as f32),
    };
    if normalized { (value / full).max(-1.0) } else { value }
}
