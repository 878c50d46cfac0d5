//! What each instruction does to a path.

use super::super::graph::{TRUE, Term};
use super::super::operation::Binary;
use super::library::{Builtin, NOT_COMPILED};
use super::maths::Arithmetic;
use super::{Flow, Frame, Outcome, Path, Place, Subject, Symbol, Tracer, loops};
use crate::script::vm::{Instruction, Op, Value};

impl<'h> Tracer<'_, 'h> {
    pub(super) fn step(&mut self, frame: &mut Frame<'h>, path: &mut Path<'h>, it: Instruction) -> Outcome<'h, Flow> {
        use Op::*;
        let prototype = frame.prototype;
        let [a, b, c] = [it.a, it.b, it.c].map(usize::from);
        let constant = |tracer: &mut Self, index: usize| tracer.constant(prototype.constant(index));
        let get = |tracer: &mut Self, register: usize| tracer.read(path.registers[register]);
        let aux = it.aux as usize;
        path.registers[a] = match it.op {
            // The ordinary call that follows a fast one does the same.
            Nop | Coverage | CloseUpvals | FastCall | FastCall1 | FastCall2 | FastCall2K | FastCall3 => {
                return Ok(Flow::Next);
            }
            LoadNil => Symbol::NIL,
            LoadN => self.constant(Value::Number(it.d().into())),
            LoadK => constant(self, it.d() as usize),
            LoadKx => constant(self, aux),
            LoadB => {
                path.registers[a] = self.constant(Value::Bool(b != 0));
                return Ok(Flow::Jump(TRUE));
            }
            Move => get(self, b)?,
            GetUpval => self.constant(frame.function.upvalues().nth(b).unwrap_or(Value::Nil)),
            GetGlobal => self.global(frame, &[prototype.constant(aux)])?,
            GetImport => match prototype.constant(it.d() as usize) {
                loaded if !loaded.is_nil() && frame.function.globals().is_trusted_as_globals() => self.constant(loaded),
                _ => {
                    self.global(frame, &[20, 10, 0].map(|shift| prototype.constant(aux >> shift & 1023))[..aux >> 30])?
                }
            },
            GetTable | GetTableKs | GetTableN | NameCall | SetTable | SetTableKs | SetTableN => {
                let table = get(self, b)?;
                let key = match it.op {
                    GetTable | SetTable => get(self, c)?,
                    GetTableN | SetTableN => self.constant(Value::Number(c as f64 + 1.0)),
                    _ => constant(self, aux),
                };
                if matches!(it.op, SetTable | SetTableKs | SetTableN) {
                    let value = get(self, a)?;
                    return self.assign(path, table, key, value).map(|()| Flow::Next);
                } else if it.op == NameCall {
                    path.registers[a + 1] = table;
                }
                self.index(path, table, key)?
            }
            Length => get(self, b).and_then(|list| self.length(list))?,
            Add | Sub | Mul | Div | Mod | Pow | IDiv => {
                let (left, right) = (get(self, b)?, get(self, c)?);
                self.arithmetic(Arithmetic::of(it.op), left, right)?
            }
            AddK | SubK | MulK | DivK | ModK | PowK | IDivK => {
                let (left, right) = (get(self, b)?, constant(self, c));
                self.arithmetic(Arithmetic::of(it.op), left, right)?
            }
            SubRk | DivRk => {
                let (left, right) = (constant(self, b), get(self, c)?);
                self.arithmetic(Arithmetic::of(it.op), left, right)?
            }
            Minus => get(self, b).and_then(|value| self.negate(value))?,
            Not => get(self, b).map(|value| Term::Bool(self.graph.not(value.truth())))?.into(),
            And | Or | AndK | OrK => {
                let left = get(self, b)?;
                let right = if matches!(it.op, And | Or) { get(self, c)? } else { constant(self, c) };
                let (holding, failing) = if matches!(it.op, And | AndK) { (right, left) } else { (left, right) };
                self.select(left.truth(), holding, failing)
            }
            Jump | JumpBack | JumpX => return Ok(Flow::Jump(TRUE)),
            JumpIf | JumpIfNot | JumpIfEq | JumpIfNotEq | JumpIfLe | JumpIfNotLe | JumpIfLt | JumpIfNotLt
            | JumpXEqKNil | JumpXEqKB | JumpXEqKN | JumpXEqKS => {
                let left = get(self, a)?;
                let right = match it.op {
                    JumpIf | JumpIfNot | JumpXEqKNil => Symbol::NIL,
                    JumpXEqKB => self.constant(Value::Bool(aux & 1 == 1)),
                    JumpXEqKN | JumpXEqKS => constant(self, aux & 0xff_ffff),
                    _ => get(self, aux)?,
                };
                let truth = match it.op {
                    JumpIf | JumpIfNot => left.truth(),
                    JumpIfLe | JumpIfNotLe => self.order(Binary::LessOrEqual, left, right)?,
                    JumpIfLt | JumpIfNotLt => self.order(Binary::Less, left, right)?,
                    _ => self.equal(left, right)?,
                };
                let is_opposite = match it.op {
                    JumpXEqKNil | JumpXEqKB | JumpXEqKN | JumpXEqKS => aux >> 31 == 1,
                    op => matches!(op, JumpIfNot | JumpIfNotEq | JumpIfNotLe | JumpIfNotLt),
                };
                return Ok(Flow::Jump(if is_opposite { self.graph.not(truth) } else { truth }));
            }
            ForNPrep | ForNLoop => return self.numeric_loop(frame, path, it),
            ForGPrep | ForGPrepNext | ForGPrepINext | ForGLoop => return self.generic_loop(frame, path, it),
            Call | CallFb => return self.call_instruction(frame, path, it),
            Return if frame.row_loop.is_some() => return Err(loops::LEAVES_EARLY.into()),
            Return if frame.depth > 0 => return Ok(Flow::Return(a..if b == 0 { path.top } else { a + b - 1 })),
            Return if matches!(self.subject, Subject::Task { .. }) => return Err("ends the task".into()),
            Return => return Ok(Flow::Return(0..0)),
            SetGlobal | SetUpval => return Err("assigns a variable that is declared outside the function".into()),
            NewTable | DupTable | SetList => return Err("makes a table".into()),
            NewClosure | DupClosure | Capture => return Err("makes a function".into()),
            Concat => return Err("joins texts".into()),
            _ => return Err("takes `...`, or is otherwise no arithmetic".into()),
        };
        Ok(Flow::Next)
    }

    fn call_instruction(&mut self, frame: &Frame<'h>, path: &mut Path<'h>, it: Instruction) -> Outcome<'h, Flow> {
        let [a, b, c] = [it.a, it.b, it.c].map(usize::from);
        let Symbol::Known(Value::Function(function)) = self.read(path.registers[a])? else {
            return Err(NOT_COMPILED.into());
        };
        let arguments = &path.registers[a + 1..if b == 0 { path.top } else { a + b }];
        if let (Some(Builtin::Iterate), [Symbol::Iterator, list, _], 4) = (self.library.get(function), arguments, c) {
            let results = [Symbol::Iterator, *list, Symbol::Iterator];
            path.registers[a..a + 3].copy_from_slice(&results);
            return Ok(Flow::Next);
        }
        let arguments = arguments.iter().map(|argument| self.read(*argument)).collect::<Result<Vec<_>, _>>()?;
        let mut results = match self.library.get(function) {
            Some(Builtin::Wait) => return self.wait(frame, path, it),
            Some(builtin) => self.builtin(path, builtin, &arguments)?,
            None => match self.call(frame, path, function, arguments)? {
                Some(results) => results,
                None => return Ok(Flow::End),
            },
        };
        if c > 0 {
            results.resize(c - 1, Symbol::NIL);
        }
        path.top = a + results.len();
        let registers = path.registers.get_mut(a..path.top).ok_or("gets too many results")?;
        registers.copy_from_slice(&results);
        Ok(Flow::Next)
    }

    /// A task is back at the wait that it woke from, and keeps its locals for the next tick.
    fn wait(&mut self, frame: &Frame<'h>, path: &mut Path<'h>, it: Instruction) -> Outcome<'h, Flow> {
        let own = match self.subject {
            Subject::Task { own, next, .. } if frame.depth == 0 && next == it.end() => own,
            _ => return Err("goes on to another wait".into()),
        };
        for register in 0..it.a {
            match path.registers[usize::from(register)] {
                Symbol::Unread(same) if same == register => {}
                Symbol::Own if register == 0 && own.is_some() => {}
                changed => self.read(changed).and_then(|value| self.store(path, Place::Register(register), value))?,
            }
        }
        Ok(Flow::Return(0..0))
    }
}
