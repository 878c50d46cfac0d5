//! One maths library for every system.
//!
//! Each system's own rounds `sin` and its like in its own way, and glibc's even by the processor. These definitions take
//! their names when the program is linked. So they are what Luau's interpreter, compiler and JIT call, and what
//! `f32::sin` comes to in any crate. What IEEE 754 defines exactly, such as `sqrt` and `fmod`, is left to the system.

use std::mem::MaybeUninit;

macro_rules! from_libm {
    ($($double:ident $single:ident ($($argument:ident),*);)*) => {$(
        // SAFETY: these have the signatures that C gives their names.
        #[unsafe(no_mangle)]
        extern "C" fn $double($($argument: f64),*) -> f64 {
            libm::$double($($argument),*)
        }

        #[unsafe(no_mangle)]
        extern "C" fn $single($($argument: f32),*) -> f32 {
            libm::$single($($argument),*)
        }
    )*};
}

from_libm! {
    sin sinf(x);
    cos cosf(x);
    tan tanf(x);
    asin asinf(x);
    acos acosf(x);
    atan atanf(x);
    atan2 atan2f(y, x);
    sinh sinhf(x);
    cosh coshf(x);
    tanh tanhf(x);
    exp expf(x);
    expm1 expm1f(x);
    log logf(x);
    log2 log2f(x);
    log10 log10f(x);
    log1p log1pf(x);
    pow powf(x, y);
    hypot hypotf(x, y);
}

/// Where a system has these, compilers put them in place of a `pow`, or of a `sin` and a `cos`.
macro_rules! shortcuts {
    ($float:ty, $sin:ident $cos:ident $pow:ident, $exp2:ident $exp10:ident $sincos:ident $on_apple:ident) => {
        #[unsafe(no_mangle)]
        extern "C" fn $exp2(x: $float) -> $float {
            libm::$pow(2.0, x)
        }

        #[unsafe(no_mangle)]
        extern "C" fn $exp10(x: $float) -> $float {
            libm::$pow(10.0, x)
        }

        #[unsafe(no_mangle)]
        extern "C" fn $sincos(x: $float, sine: &mut MaybeUninit<$float>, cosine: &mut MaybeUninit<$float>) {
            (*sine, *cosine) = (MaybeUninit::new(libm::$sin(x)), MaybeUninit::new(libm::$cos(x)));
        }

        #[cfg(target_vendor = "apple")]
        #[unsafe(no_mangle)]
        extern "C" fn $on_apple(x: $float) -> Pair<$float> {
            Pair(libm::$sin(x), libm::$cos(x))
        }
    };
}

#[cfg(target_vendor = "apple")]
#[repr(C)]
struct Pair<T>(T, T);

shortcuts!(f64, sin cos pow, exp2 exp10 sincos __sincos_stret);
shortcuts!(f32, sinf cosf powf, exp2f exp10f sincosf __sincosf_stret);
