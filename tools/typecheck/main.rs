//! Type-checks Luau files in strict mode, with the files that they require: `typecheck DEFINITIONS... -- FILE...`

use std::ffi::{CString, c_char};
use std::process::ExitCode;

// This links the Luau that `check.cpp` calls.
use luau_analyze as _;

unsafe extern "C" {
    fn check_files(paths: *const *const c_char, count: usize, definitions: usize) -> usize;
}

fn main() -> ExitCode {
    let mut arguments: Vec<String> = std::env::args().skip(1).collect();
    let Some(divider) = arguments.iter().position(|argument| argument == "--") else {
        eprintln!("usage: typecheck DEFINITIONS... -- FILE...");
        return ExitCode::from(2);
    };
    arguments.remove(divider);
    let paths = Vec::from_iter(arguments.into_iter().map(|path| CString::new(path).expect("an argument has no NUL")));
    let pointers = Vec::from_iter(paths.iter().map(|path| path.as_ptr()));
    // SAFETY: each pointer is to a C string in `paths`, which outlives the call.
    let errors = unsafe { check_files(pointers.as_ptr(), pointers.len(), divider) };
    if errors == 0 {
        return ExitCode::SUCCESS;
    }
    eprintln!("type errors: {errors}");
    ExitCode::FAILURE
}
