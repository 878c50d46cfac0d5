//! Typed references to assets, by name.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::sync::Arc;

use super::Asset;
use crate::core::data::{Data, DataError, Kind, Value};

/// The name of an asset, as a field or an argument. Wherever an author writes one, the engine checks that it exists.
pub struct Ref<T> {
    pub(super) name: Arc<str>,
    asset: PhantomData<fn() -> T>,
}

impl<T> Ref<T> {
    /// Nothing is checked until the asset is asked for.
    pub fn new(name: &str) -> Ref<T> {
        Ref { name: name.into(), asset: PhantomData }
    }

    /// As it was written.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl<T: Asset> Data for Ref<T> {
    fn kind() -> Kind {
        Kind::Asset(T::KIND)
    }

    fn to_value(&self) -> Value {
        self.name().into()
    }

    fn from_value(value: &Value) -> Result<Self, DataError> {
        value.as_text().map(Ref::new).ok_or_else(|| DataError::expected(format_args!("the {}'s name", T::KIND), value))
    }
}

// Written out because deriving would ask the same of `T`.
impl<T> Clone for Ref<T> {
    fn clone(&self) -> Self {
        Ref { name: self.name.clone(), asset: PhantomData }
    }
}

impl<T> PartialEq for Ref<T> {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl<T> Eq for Ref<T> {}

impl<T> Hash for Ref<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl<T> fmt::Debug for Ref<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.name.fmt(out)
    }
}
