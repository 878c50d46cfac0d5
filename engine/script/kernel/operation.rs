//! The operations on numbers, each as Luau's interpreter has it. A truth is 1 or 0.

use num_traits::Float;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Unary {
    Negate,
    Not,
    Abs,
    Floor,
    Ceil,
    Round,
    Sqrt,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Exp,
    Log,
    Log2,
    Log10,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Less,
    LessOrEqual,
    Equal,
    Min,
    Max,
    Power,
    Atan2,
    Remainder,
}

/// What a call of the maths library costs, in operations that the processor has.
const CALL_COST: usize = 60;

#[inline(always)]
fn truth<T: Float>(holds: bool) -> T {
    if holds { T::one() } else { T::zero() }
}

impl Unary {
    #[inline(always)]
    pub(super) fn apply<T: Float>(self, a: T) -> T {
        match self {
            Unary::Negate => -a,
            Unary::Not => truth(a == T::zero()),
            Unary::Abs => a.abs(),
            Unary::Floor => a.floor(),
            Unary::Ceil => a.ceil(),
            Unary::Round => a.round(),
            Unary::Sqrt => a.sqrt(),
            Unary::Sin => a.sin(),
            Unary::Cos => a.cos(),
            Unary::Tan => a.tan(),
            Unary::Asin => a.asin(),
            Unary::Acos => a.acos(),
            Unary::Atan => a.atan(),
            Unary::Sinh => a.sinh(),
            Unary::Cosh => a.cosh(),
            Unary::Tanh => a.tanh(),
            Unary::Exp => a.exp(),
            Unary::Log => a.ln(),
            Unary::Log2 => a.log2(),
            Unary::Log10 => a.log10(),
        }
    }

    pub(super) fn cost(self) -> usize {
        use Unary::*;
        if matches!(self, Negate | Not | Abs | Floor | Ceil | Round | Sqrt) { 1 } else { CALL_COST }
    }
}

impl Binary {
    #[inline(always)]
    pub(super) fn apply<T: Float>(self, a: T, b: T) -> T {
        match self {
            Binary::Add => a + b,
            Binary::Subtract => a - b,
            Binary::Multiply => a * b,
            Binary::Divide => a / b,
            Binary::Less => truth(a < b),
            Binary::LessOrEqual => truth(a <= b),
            Binary::Equal => truth(a == b),
            // Unlike Rust's, these give the first where either is NaN, or the two are zeros.
            Binary::Min if b < a => b,
            Binary::Max if b > a => b,
            Binary::Min | Binary::Max => a,
            Binary::Power => a.powf(b),
            Binary::Atan2 => a.atan2(b),
            Binary::Remainder => a % b,
        }
    }

    pub(super) fn cost(self) -> usize {
        if matches!(self, Binary::Power | Binary::Atan2 | Binary::Remainder) { CALL_COST } else { 1 }
    }
}
