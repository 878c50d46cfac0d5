//! Components that a game declares in `components/NAME.toml`. Rust has no type for them, so each is a table of its
//! own beside the ECS, one dense column a field.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::{Access, Entity, World};
use crate::core::data::{Data, DataError, Digest, Kind, Rule, Value, Visit};

#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    pub name: String,
    /// In name order.
    pub fields: Vec<DeclaredField>,
    /// As it was written, for saves.
    pub(super) written: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DeclaredField {
    pub name: String,
    pub default: Value,
    /// A value of the field's type.
    pub example: Value,
    pub range: Option<Rule>,
}

crate::choice! {
    enum FieldKind { Entity = "entity", Entities = "entities", Any = "any" }
}

crate::record! {
    /// A field with more than a default.
    struct LongField {
        /// What it starts as, which also gives its type.
        default: Value = Value::Nil,
        /// For a field that no default can describe.
        kind: Option<FieldKind> = None,
        /// The least that its numbers may be.
        min: Option<f64> = None,
        /// The most that they may be.
        max: Option<f64> = None,
    }
}

crate::record! {
    /// A component of the game's own, named as its file is.
    pub(crate) struct DeclarationFile {
        /// Each field's default, which gives its type (three numbers make a vector), or a table.
        fields: BTreeMap<String, Value> as fields_kind = BTreeMap::new(),
    }
}

fn fields_kind() -> Kind {
    let forms = vec![Kind::Bool, Kind::Number, Kind::Text, Vec::<Value>::kind(), LongField::kind()];
    Kind::Map(Box::new(Kind::Either(forms)))
}

impl DeclaredField {
    fn read(name: &str, written: &Value) -> Result<DeclaredField, DataError> {
        let LongField { default, kind, min, max } = match written {
            Value::Table(_) => LongField::from_value(written)?,
            _ => LongField { default: written.clone(), ..LongField::default() },
        };
        let (default, example) = match kind {
            Some(FieldKind::Any) => (default, Value::Nil),
            Some(_) if !default.is_nil() => return Err(DataError::new("a field for entities has no default")),
            Some(FieldKind::Entity) => (Value::Nil, Value::Entity(Entity(0))),
            Some(FieldKind::Entities) => (Value::List(Vec::new()), Value::List(vec![Value::Entity(Entity(0))])),
            None if default.is_nil() => return Err(DataError::new("give the field a `default` or a `kind`")),
            None => {
                let default = Vec3::from_value(&default).map_or(default, Value::Vector);
                (default.clone(), default)
            }
        };
        let range = min.or(max).map(|_| Rule::Between(min.unwrap_or(f64::NEG_INFINITY), max.unwrap_or(f64::INFINITY)));
        let field = DeclaredField { name: name.to_owned(), default, example, range };
        field.accept(&field.default).map(|_| field)
    }

    pub(crate) fn bounds(&self) -> (f64, f64) {
        match self.range {
            Some(Rule::Between(low, high)) => (low, high),
            _ => (f64::NEG_INFINITY, f64::INFINITY),
        }
    }

    pub(crate) fn accept(&self, value: &Value) -> Result<Value, DataError> {
        let mut value = value.clone();
        value.conform(&self.example, &mut |_, entity| Entity::from_value(entity).map(drop))?;
        self.range.map_or(Ok(()), |range| range.check(&value)).map(|()| value)
    }
}

impl Declaration {
    pub(crate) fn read(name: &str, written: &Value) -> Result<Declaration, DataError> {
        let fields = DeclarationFile::from_value(written)?.fields;
        let fields =
            fields.iter().map(|(key, field)| DeclaredField::read(key, field).map_err(|e| e.at(key).at("fields")));
        Ok(Declaration { name: name.to_owned(), fields: fields.collect::<Result<_, _>>()?, written: written.clone() })
    }

    pub(crate) fn column(&self, key: &str) -> Result<usize, DataError> {
        let names = self.fields.iter().map(|field| &field.name);
        names.clone().position(|name| name == key).ok_or_else(|| DataError::unknown("key", key, names).at(key))
    }
}

#[derive(Clone)]
pub(crate) enum Cells {
    Numbers(Vec<f64>),
    Vectors(Vec<Vec3>),
    Values(Vec<Value>),
}

impl Cells {
    pub(crate) fn get(&self, row: usize) -> Value {
        match self {
            Cells::Numbers(cells) => Value::Number(cells[row]),
            Cells::Vectors(cells) => Value::Vector(cells[row]),
            Cells::Values(cells) => cells[row].clone(),
        }
    }

    /// Sets a row, or adds the one after the last. The value must have been accepted by the field.
    fn set(&mut self, row: usize, value: Value) {
        fn put<T>(cells: &mut Vec<T>, row: usize, value: T) {
            if row < cells.len() { cells[row] = value } else { cells.push(value) }
        }
        match (self, value) {
            (Cells::Numbers(cells), Value::Number(number)) => put(cells, row, number),
            (Cells::Vectors(cells), Value::Vector(vector)) => put(cells, row, vector),
            (Cells::Values(cells), value) => put(cells, row, value),
            _ => unreachable!("a field accepts only values of its column's type"),
        }
    }
}

/// One declared component on every entity that has it. It outlives its declaration's pack, so nothing is lost
/// while a mod is away.
#[derive(Clone)]
pub(crate) struct Rows {
    pub declaration: Arc<Declaration>,
    pub entities: Vec<Entity>,
    pub row_of: FxHashMap<Entity, usize>,
    pub columns: Vec<Cells>,
    /// Rises when a row comes or goes.
    pub membership: u64,
    /// Rises with every write.
    pub revision: u64,
}

impl Rows {
    pub(crate) fn new(declaration: Arc<Declaration>) -> Rows {
        let columns = declaration.fields.iter().map(|field| match field.example {
            Value::Number(_) => Cells::Numbers(Vec::new()),
            Value::Vector(_) => Cells::Vectors(Vec::new()),
            _ => Cells::Values(Vec::new()),
        });
        let columns = columns.collect();
        Rows { declaration, entities: Vec::new(), row_of: FxHashMap::default(), columns, membership: 0, revision: 0 }
    }

    pub(crate) fn read(&self, entity: Entity) -> Option<Value> {
        let row = *self.row_of.get(&entity)?;
        let fields = self.declaration.fields.iter().zip(&self.columns);
        Some(Value::table(fields.map(|(field, cells)| (field.name.as_str(), cells.get(row)))))
    }

    /// `values` has an accepted value for every field.
    pub(crate) fn write(&mut self, entity: Entity, values: &Value) {
        let row = *self.row_of.entry(entity).or_insert_with(|| {
            self.membership += 1;
            self.entities.push(entity);
            self.entities.len() - 1
        });
        for (field, cells) in self.declaration.fields.iter().zip(&mut self.columns) {
            cells.set(row, values.get(&field.name).clone());
        }
        self.revision += 1;
    }

    pub(crate) fn remove(&mut self, entity: Entity) {
        let Some(row) = self.row_of.remove(&entity) else { return };
        self.entities.swap_remove(row);
        self.row_of.extend(self.entities.get(row).map(|moved| (*moved, row)));
        for cells in &mut self.columns {
            match cells {
                Cells::Numbers(cells) => _ = cells.swap_remove(row),
                Cells::Vectors(cells) => _ = cells.swap_remove(row),
                Cells::Values(cells) => _ = cells.swap_remove(row),
            }
        }
        self.membership += 1;
    }

    /// `copy` must have been cloned from these rows, or they from it.
    pub(super) fn is_unwritten_since(&self, copy: &Rows) -> bool {
        Arc::ptr_eq(&self.declaration, &copy.declaration)
            && (self.membership, self.revision) == (copy.membership, copy.revision)
    }

    pub(super) fn hash(&self) -> u64 {
        let name = Digest::default().bytes(self.declaration.name.as_bytes());
        self.entities.iter().enumerate().fold(0, |sum: u64, (row, entity)| {
            sum.wrapping_add(self.columns.iter().fold(name.word(entity.0), |it, cells| it.value(&cells.get(row))).0)
        })
    }
}

impl Access for Declaration {
    fn inspect(&self, value: &mut Value, visit: &mut Visit) -> Result<(), DataError> {
        let Value::Table(table) = value else { return Ok(()) };
        table.iter_mut().try_for_each(|(key, item)| {
            item.conform(&self.fields[self.column(key)?].example, visit).map_err(|error| error.at(key))
        })
    }

    fn complete(&self, value: &Value) -> Result<Value, DataError> {
        let given = value.as_table().ok_or_else(|| DataError::expected("a table", value))?;
        given.keys().try_for_each(|key| self.column(key).map(drop))?;
        let fields = self.fields.iter().map(|field| {
            let value = field.accept(given.get(&field.name).unwrap_or(&field.default));
            Ok((field.name.clone(), value.map_err(|error| error.at(&field.name))?))
        });
        fields.collect::<Result<_, _>>().map(Value::Table)
    }

    fn has(&self, world: &World, entity: Entity) -> bool {
        world.declared.get(&self.name).is_some_and(|rows| rows.row_of.contains_key(&entity))
    }

    fn read(&self, world: &World, entity: Entity) -> Option<Value> {
        world.declared.get(&self.name)?.read(entity)
    }

    fn read_field(&self, world: &World, entity: Entity, key: &str) -> Option<Result<Value, DataError>> {
        let rows = world.declared.get(&self.name)?;
        let row = *rows.row_of.get(&entity)?;
        Some(self.column(key).map(|column| rows.columns[column].get(row)))
    }

    fn write(&self, world: &mut World, entity: Entity, value: &Value) -> Result<(), DataError> {
        let values = self.complete(value)?;
        if let (true, Some(rows)) = (world.contains(entity), world.declared.get_mut(&self.name)) {
            rows.write(entity, &values);
            (0..self.fields.len()).for_each(|column| world.journal.note_field(entity, &self.name, column));
        }
        Ok(())
    }

    fn write_field(&self, world: &mut World, entity: Entity, key: &str, value: &Value) -> Result<(), DataError> {
        let column = self.column(key)?;
        let value = self.fields[column].accept(value).map_err(|error| error.at(key))?;
        if let Some(rows) = world.declared.get_mut(&self.name)
            && let Some(&row) = rows.row_of.get(&entity)
        {
            rows.columns[column].set(row, value);
            rows.revision += 1;
            world.journal.note_field(entity, &self.name, column);
        }
        Ok(())
    }

    fn remove(&self, world: &mut World, entity: Entity) {
        if let Some(rows) = world.declared.get_mut(&self.name) {
            rows.remove(entity);
        }
    }

    fn owners(&self, world: &World) -> Vec<Entity> {
        super::sorted(world.declared.get(&self.name).map(|rows| rows.entities.clone()).unwrap_or_default())
    }
}
