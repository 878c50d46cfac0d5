//! The `record!` and `choice!` macros.

use super::{Data, DataError, RecordKind, Value};

/// A struct of named fields that all have defaults. Implemented by [`record!`](crate::record).
pub trait Record: Data + Default + Clone + Send + Sync + 'static {
    /// Its fields, docs and defaults.
    fn describe() -> &'static RecordKind;
    /// One field, by its key.
    fn field(&self, key: &str) -> Result<Value, DataError>;
    /// Sets one field, by that field's own rules. [`Record::verify`] must follow.
    fn set_field(&mut self, key: &str, value: &Value) -> Result<(), DataError>;
    /// The conditions that span fields.
    fn verify(&self) -> Result<(), DataError>;

    /// The defaults, with the entries of a table set.
    fn from_table(value: &Value) -> Result<Self, DataError> {
        let table = value.as_table().ok_or_else(|| DataError::expected("a table", value))?;
        let mut record = Self::default();
        table.iter().try_for_each(|(key, value)| record.set_field(key, value))?;
        record.verify().map(|()| record)
    }
}

/// Declares a component, a TOML asset or a table of options: each field with its doc, default and
/// [`Rule`](crate::core::data::Rule)s. A field that is decoded later names a function for the forms that it takes:
/// `rows: Value as rows_kind = Value::Nil`. With `struct Name as "Other"`, its type in Lua has another name.
///
/// ```
/// use tallow::data::{Data, DataError, Rule, Value};
///
/// tallow::record! {
///     /// Burns down.
///     pub struct Fuse {
///         /// Seconds from end to end.
///         length: f32 = 3.0 => Rule::Positive,
///         /// Seconds left.
///         left: f32 = 3.0 => 0.0..=60.0,
///     }
///     verify = |fuse| match fuse.left <= fuse.length {
///         true => Ok(()),
///         false => Err(DataError::new("must not exceed `length`").at("left")),
///     };
/// }
///
/// let refused = Fuse::from_value(&Value::table([("left", Value::Number(-1.0))])).unwrap_err();
/// assert_eq!(refused.to_string(), "left: expected a number from 0 to 60, got -1");
/// ```
#[macro_export]
macro_rules! record {
    (
        $(#[doc = $doc:literal])*
        $(#[derive($($derive:path),+)])?
        $visibility:vis struct $name:ident $(as $lua_name:literal)? {
            $(
                $(#[doc = $field_doc:literal])*
                $field:ident: $type:ty $(as $kind:path)? = $default:expr $(=> $rule:expr)*
            ),* $(,)?
        }
        $(verify = $verify:expr;)?
    ) => {
        $(#[doc = $doc])*
        #[derive(Clone, Debug, PartialEq $($(, $derive)+)?)]
        $visibility struct $name {
            $($(#[doc = $field_doc])* pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $crate::data::Record for $name {
            fn describe() -> &'static $crate::data::RecordKind {
                static KIND: std::sync::OnceLock<$crate::data::RecordKind> = std::sync::OnceLock::new();
                KIND.get_or_init(|| $crate::data::RecordKind {
                    name: [$($lua_name,)? stringify!($name)][0],
                    doc: $crate::doc_of!($($doc),*),
                    fields: vec![$($crate::data::Field {
                        name: $crate::key_of!($field),
                        doc: $crate::doc_of!($($field_doc),*),
                        kind: [$($kind,)? <$type as $crate::data::Data>::kind][0](),
                        rules: vec![$($crate::data::Rule::from($rule)),*],
                    }),*],
                    defaults: || $crate::data::Data::to_value(&$name::default()),
                })
            }

            fn field(&self, key: &str) -> Result<$crate::data::Value, $crate::data::DataError> {
                $(if key == $crate::key_of!($field) {
                    return Ok($crate::data::Data::to_value(&self.$field));
                })*
                Err(Self::describe().unknown(key))
            }

            fn set_field(&mut self, key: &str, _value: &$crate::data::Value) -> Result<(), $crate::data::DataError> {
                $(if key == $crate::key_of!($field) {
                    let decoded = <$type as $crate::data::Data>::from_value(_value).map_err(|error| error.at(key))?;
                    $($crate::data::Rule::from($rule).check(_value).map_err(|error| error.at(key))?;)*
                    self.$field = decoded;
                    return Ok(());
                })*
                Err(Self::describe().unknown(key))
            }

            fn verify(&self) -> Result<(), $crate::data::DataError> {
                $(
                    let verify: fn(&Self) -> Result<(), $crate::data::DataError> = $verify;
                    verify(self)?;
                )?
                Ok(())
            }
        }

        impl $crate::data::Data for $name {
            fn kind() -> $crate::data::Kind {
                $crate::data::Kind::Record(<Self as $crate::data::Record>::describe)
            }

            fn to_value(&self) -> $crate::data::Value {
                $crate::data::Value::table([$(($crate::key_of!($field), $crate::data::Data::to_value(&self.$field))),*])
            }

            fn from_value(value: &$crate::data::Value) -> Result<Self, $crate::data::DataError> {
                <Self as $crate::data::Record>::from_table(value)
            }

            fn digest(&self, digest: $crate::data::Digest) -> $crate::data::Digest {
                $(let digest = $crate::data::Data::digest(&self.$field, digest);)*
                digest
            }
        }
    };
}

/// The key of a field: its name, without the `r#` that a Rust keyword needs.
#[doc(hidden)]
#[macro_export]
macro_rules! key_of {
    ($field:ident) => {
        const {
            match stringify!($field).as_bytes() {
                [b'r', b'#', ..] => stringify!($field).split_at(2).1,
                _ => stringify!($field),
            }
        }
    };
}

/// Declares an enum that is written as one of a few words, in any letter case.
///
/// ```
/// use tallow::data::Data;
///
/// tallow::choice! {
///     pub enum Weather { Clear = "clear", LightRain = "light_rain" }
/// }
///
/// assert_eq!(Weather::from_value(&"Light_Rain".into()), Ok(Weather::LightRain));
/// ```
#[macro_export]
macro_rules! choice {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $name:ident { $($(#[doc = $doc:literal])* $variant:ident = $word:literal),+ $(,)? }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $(#[$attribute])*
        #[allow(missing_docs, reason = "most words explain themselves")]
        $visibility enum $name {
            $($(#[doc = $doc])* $variant,)+
        }

        impl $crate::data::Data for $name {
            fn kind() -> $crate::data::Kind {
                const WORDS: &[$crate::data::Word] =
                    &[$($crate::data::Word { text: $word, doc: concat!($($doc),*).trim_ascii() }),+];
                $crate::data::Kind::Choice(WORDS)
            }

            fn to_value(&self) -> $crate::data::Value {
                $crate::data::Value::from(match self { $(Self::$variant => $word,)+ })
            }

            fn from_value(value: &$crate::data::Value) -> Result<Self, $crate::data::DataError> {
                match value.as_text() {
                    $(Some(word) if word.eq_ignore_ascii_case($word) => Ok(Self::$variant),)+
                    word => Err($crate::data::DataError::new(format!(
                        "unknown value {value}; {}",
                        $crate::data::one_of(word.unwrap_or_default(), [$($word),+]),
                    ))),
                }
            }
        }
    };
}

/// Doc comments as one text. Only the tools show them, so a browser need not download them.
#[doc(hidden)]
#[macro_export]
macro_rules! doc_of {
    ($($line:literal),*) => {
        if cfg!(target_os = "emscripten") { "" } else { concat!($($line),*).trim() }
    };
}
