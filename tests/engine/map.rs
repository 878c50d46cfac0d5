//! `tests/map` says which tests hold each behaviour.

use std::fs;

use crate::common::in_repository;

#[test]
fn every_test_that_the_map_names_exists() {
    let (mut named, mut missing) = (0, Vec::new());
    for page in fs::read_dir(in_repository("tests/map")).unwrap().map(|entry| entry.unwrap().path()) {
        let text = fs::read_to_string(&page).unwrap();
        let quoted = text.lines().flat_map(|line| line.split('`').skip(1).step_by(2));
        for (file, test) in quoted.filter_map(|it| it.split_once("::")).filter(|(file, _)| file.contains('/')) {
            let source = fs::read_to_string(in_repository("tests").join(file)).unwrap_or_default();
            named += 1;
            if ![format!("fn {test}("), format!(".{test}(")].iter().any(|start| source.contains(start)) {
                missing.push(format!("{}: {file}::{test}", page.display()));
            }
        }
    }
    assert!(named > 0 && missing.is_empty(), "{}", missing.join("\n"));
}
