//! The Lua API that is written in Rust, one file a system. A binding takes and returns [`Data`], so its arguments
//! are checked, the assets they name looked up, and its type definition generated, all from its signature.

mod audio;
mod input;
mod light;
mod model;
mod particle;
mod physics;
mod render;
mod sprite;
mod ui;
mod world;

use crate::core::data::{Data, DataError, Entity, Kind, Value};
use crate::core::state::State;

#[derive(Default)]
pub struct Api {
    pub bindings: Vec<Binding>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// `library.name(...)`.
    Function,
    /// `entity:name(...)`; the entity is the first parameter.
    Method,
    /// `library.name`, read-only.
    Property,
}

type Call = Box<dyn Fn(&mut State, &[Value]) -> Result<Value, DataError>>;

pub struct Binding {
    pub form: Form,
    pub name: &'static str,
    pub doc: &'static str,
    pub parameters: Vec<(&'static str, Kind)>,
    pub result: Kind,
    pub call: Call,
}

impl Api {
    pub fn whole() -> Api {
        let mut api = Api::default();
        world::bind(&mut api);
        input::bind(&mut api);
        physics::bind(&mut api);
        render::bind(&mut api);
        light::bind(&mut api);
        model::bind(&mut api);
        sprite::bind(&mut api);
        particle::bind(&mut api);
        audio::bind(&mut api);
        ui::bind(&mut api);
        api
    }

    /// ```text
    /// api.function("world.find", "The oldest entity of that name.", ["name"], |state, (name,): (String,)| {
    ///     Ok(state.world.find(&name))
    /// });
    /// ```
    fn function<A: Arguments<N>, R: Data, const N: usize>(
        &mut self,
        name: &'static str,
        doc: &'static str,
        names: [&'static str; N],
        call: impl Fn(&mut State, A) -> Result<R, DataError> + 'static,
    ) {
        let parameters = names.into_iter().zip(A::kinds()).collect();
        let call: Call = Box::new(move |state, values| Ok(call(state, A::decode(values, &names)?)?.to_value()));
        self.bindings.push(Binding { form: Form::Function, name, doc, parameters, result: R::kind(), call });
    }

    /// A method of every entity, which no behaviour may then declare. It is called only on one that is alive.
    fn method<A: Arguments<N>, R: Data, const N: usize>(
        &mut self,
        name: &'static str,
        doc: &'static str,
        names: [&'static str; N],
        call: impl Fn(&mut State, Entity, A) -> Result<R, DataError> + 'static,
    ) {
        let parameters = [("self", Kind::Entity)].into_iter().chain(names.into_iter().zip(A::kinds())).collect();
        let call: Call = Box::new(move |state, values| match values.split_first() {
            Some((Value::Entity(entity), rest)) if state.world.contains(*entity) => {
                Ok(call(state, *entity, A::decode(rest, &names)?)?.to_value())
            }
            Some((Value::Entity(entity), _)) => {
                Err(DataError::new(format!("{entity} was despawned; test `alive` first")))
            }
            _ => Err(DataError::new(format!("call this with a colon, as in self:{name}()"))),
        });
        self.bindings.push(Binding { form: Form::Method, name, doc, parameters, result: R::kind(), call });
    }

    fn property<R: Data>(&mut self, name: &'static str, doc: &'static str, read: impl Fn(&State) -> R + 'static) {
        let call: Call = Box::new(move |state, _| Ok(read(state).to_value()));
        self.bindings.push(Binding {
            form: Form::Property,
            name,
            doc,
            parameters: Vec::new(),
            result: R::kind(),
            call,
        });
    }
}

/// A tuple of `N` [`Data`] types. An `Option` may be left out.
trait Arguments<const N: usize>: Sized {
    fn kinds() -> [Kind; N];
    fn decode(values: &[Value], names: &[&'static str; N]) -> Result<Self, DataError>;
}

macro_rules! arguments {
    ($count:literal: $($type:ident $index:literal),*) => {
        impl<$($type: Data),*> Arguments<$count> for ($($type,)*) {
            fn kinds() -> [Kind; $count] {
                [$($type::kind()),*]
            }

            fn decode(_values: &[Value], _names: &[&'static str; $count]) -> Result<Self, DataError> {
                Ok(($($type::from_value(_values.get($index).unwrap_or(&Value::Nil)).map_err(|e| e.at(_names[$index]))?,)*))
            }
        }
    };
}

arguments!(0:);
arguments!(1: A 0);
arguments!(2: A 0, B 1);
arguments!(3: A 0, B 1, C 2);
arguments!(4: A 0, B 1, C 2, D 3);
arguments!(5: A 0, B 1, C 2, D 3, E 4);
