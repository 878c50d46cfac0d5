//! The Lua API that is written in Rust. A binding takes and returns [`Data`], so its arguments are checked, the assets
//! they name looked up, and its type definition generated, all from its signature. Nothing here sees Lua itself.

use std::rc::Rc;

use super::State;
use crate::core::data::{Data, DataError, Entity, Kind, Value};
use crate::core::input::Player;

/// The functions that scripts can call.
#[derive(Default)]
pub struct Api {
    #[doc(hidden)]
    pub bindings: Vec<Binding>,
    /// The tables that callbacks get, which no signature here names.
    pub(crate) tables: Vec<Kind>,
    /// By the name of the method that starts each.
    operations: Vec<(&'static str, Operation)>,
    /// The names of the functions such as `input.player`.
    pub(crate) player_views: Vec<&'static str>,
}

/// Something that a system does for an entity over many ticks, and that a script waits for as it does for a task.
#[derive(Clone, Copy)]
pub(crate) struct Operation {
    /// Runs in each tick. Once it is over, this gives the results of the wait.
    pub poll: fn(&State, Entity) -> Option<Vec<Value>>,
    /// Runs when its task is cancelled, but not when a new call replaces it. The entity may be gone.
    pub cancel: fn(&mut State, Entity),
}

/// How a script reaches a [`Binding`].
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// `library.name(...)`.
    Function,
    /// `entity:name(...)`; the entity is the first parameter.
    Method,
    /// `library.name`, read-only.
    Property,
}

type Call = Rc<dyn Fn(&mut State, &[Value]) -> Result<Value, DataError>>;

/// One function, method or property of the [`Api`].
#[derive(Clone)]
pub struct Binding {
    #[doc(hidden)]
    pub form: Form,
    #[doc(hidden)]
    pub name: &'static str,
    pub(crate) doc: &'static str,
    #[doc(hidden)]
    pub parameters: Vec<(&'static str, Kind)>,
    pub(crate) result: Kind,
    pub(crate) call: Call,
    pub(crate) changes_settings: bool,
    pub(crate) reports_press: bool,
    /// [`State::calling_mod`] is set before each call.
    pub(crate) needs_caller: bool,
    /// One call may take long to fill a cache, and that is not taken for an endless loop in the game's script.
    pub(crate) fills_cache: bool,
    /// It starts an [`Operation`].
    pub(crate) starts_task: bool,
}

impl Binding {
    /// It changes what the player has chosen, so a mod may call it only in answer to the player.
    pub fn changes_settings(&mut self) {
        self.changes_settings = true;
    }

    /// A result of true, a text or a list with items tells a mod that the player has just pressed something, which it may then answer.
    pub fn reports_press(&mut self) {
        self.reports_press = true;
    }
}

impl Api {
    /// Adds `library.name(...)`. A library that does not exist yet is made.
    ///
    /// ```
    /// let mut registry = tallow::Registry::standard();
    /// registry.api().function("lore.knows", "Whether an entity has that name.", ["name"], {
    ///     |state, (name,): (String,)| Ok(state.world.find(&name).is_some())
    /// });
    /// ```
    pub fn function<A: Arguments<N>, R: Data, const N: usize>(
        &mut self,
        name: &'static str,
        doc: &'static str,
        names: [&'static str; N],
        call: impl Fn(&mut State, A) -> Result<R, DataError> + 'static,
    ) -> &mut Binding {
        let parameters = names.into_iter().zip(A::kinds()).collect();
        let call: Call = Rc::new(move |state, values| Ok(call(state, A::decode(values, &names)?)?.to_value()));
        self.add(Form::Function, name, doc, parameters, R::kind(), call)
    }

    /// Adds `entity:name(...)`, a method of every entity. It is called only on one that is alive.
    pub fn method<A: Arguments<N>, R: Data, const N: usize>(
        &mut self,
        name: &'static str,
        doc: &'static str,
        names: [&'static str; N],
        call: impl Fn(&mut State, Entity, A) -> Result<R, DataError> + 'static,
    ) -> &mut Binding {
        let parameters = [("self", Kind::Entity)].into_iter().chain(names.into_iter().zip(A::kinds())).collect();
        let call: Call = Rc::new(move |state, values| match values.split_first() {
            Some((Value::Entity(entity), rest)) if state.world.contains(*entity) => {
                Ok(call(state, *entity, A::decode(rest, &names)?)?.to_value())
            }
            Some((Value::Entity(entity), _)) => {
                Err(DataError::new(format!("{entity} was despawned; test `alive` first")))
            }
            _ => Err(DataError::new(format!("call this with a colon, as in self:{name}()"))),
        });
        self.add(Form::Method, name, doc, parameters, R::kind(), call)
    }

    /// Adds a method that starts an [`Operation`], and gives its task. An entity has one of each name at a time.
    pub(crate) fn operation<A: Arguments<N>, const N: usize>(
        &mut self,
        name: &'static str,
        doc: &'static str,
        names: [&'static str; N],
        start: impl Fn(&mut State, Entity, A) -> Result<(), DataError> + 'static,
        operation: Operation,
    ) {
        self.operations.push((name, operation));
        self.method(name, doc, names, start).starts_task = true;
    }

    pub(crate) fn operation_named(&self, name: &str) -> Option<Operation> {
        self.operations.iter().find(|(own, _)| *own == name).map(|(_, operation)| *operation)
    }

    /// Adds `library.name`, which scripts can read but not set.
    pub fn property<R: Data>(
        &mut self,
        name: &'static str,
        doc: &'static str,
        read: impl Fn(&State) -> R + 'static,
    ) -> &mut Binding {
        let call: Call = Rc::new(move |state, _| Ok(read(state).to_value()));
        self.add(Form::Property, name, doc, Vec::new(), R::kind(), call)
    }

    /// Adds `library.player(n)`, which gives the library as it is for that player.
    pub(crate) fn player_view(&mut self, name: &'static str, doc: &'static str) {
        self.player_views.push(name);
        self.function(name, doc, ["player"], |_, (player,): (Player,)| Ok(player.to_value()));
    }

    /// Puts a table that a system passes to callbacks into the type definitions and the reference.
    pub fn table<T: Data>(&mut self) {
        self.tables.push(T::kind());
    }

    fn add(
        &mut self,
        form: Form,
        name: &'static str,
        doc: &'static str,
        parameters: Vec<(&'static str, Kind)>,
        result: Kind,
        call: Call,
    ) -> &mut Binding {
        // Only the tools show it, so a browser need not download it.
        let doc = if crate::core::IS_WEB { "" } else { doc };
        assert_eq!(name.contains('.'), form != Form::Method, "\"{name}\": only a method's name has no library");
        assert!(self.bindings.iter().all(|other| other.name != name), "\"{name}\" is registered twice");
        let (changes_settings, reports_press, needs_caller) = (false, false, false);
        self.bindings.push_mut(Binding {
            form,
            name,
            doc,
            parameters,
            result,
            call,
            changes_settings,
            reports_press,
            needs_caller,
            fills_cache: false,
            starts_task: false,
        })
    }
}

/// A tuple of `N` [`Data`] types. An `Option` may be left out.
pub trait Arguments<const N: usize>: Sized {
    /// The type of each.
    fn kinds() -> [Kind; N];
    /// An error names the argument that is at fault.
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
