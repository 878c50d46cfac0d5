//! Type-checks Luau files in strict mode, each on its own: `typecheck DEFINITIONS... -- FILE...`

use std::error::Error;
use std::fs;
use std::process::ExitCode;

use luau_analyze::Checker;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let Some(divider) = arguments.iter().position(|argument| argument == "--") else {
        eprintln!("usage: typecheck DEFINITIONS... -- FILE...");
        return ExitCode::from(2);
    };
    match check(&arguments[..divider], &arguments[divider + 1..]) {
        Ok(0) => return ExitCode::SUCCESS,
        Ok(count) => eprintln!("type errors: {count}"),
        Err(error) => eprintln!("{error}"),
    }
    ExitCode::FAILURE
}

/// Prints each type error, and returns how many there were.
fn check(definitions: &[String], files: &[String]) -> Result<usize, Box<dyn Error>> {
    let read = |path: &String| fs::read_to_string(path).map_err(|error| format!("{path}: {error}"));
    let mut checker = Checker::new()?;
    for path in definitions {
        checker.add_definitions_with_name(&read(path)?, path).map_err(|error| format!("{path}: {error}"))?;
    }
    let mut count = 0;
    for path in files {
        for error in checker.check(&read(path)?)?.errors() {
            println!("{path}:{}:{}: {}", error.line + 1, error.col + 1, error.message);
            count += 1;
        }
    }
    Ok(count)
}
