//! No script can overflow the stack or grow without bound, and long ordinary scripts are still accepted.

use tallow::internal::rewrite::{check_limits, lint};

use crate::lua::{assert_refused, rewrite};

/// A start, a part that repeats, the middle, and a part that repeats as often.
const SHAPES: [[&str; 4]; 24] = [
    ["x = ", "(", "1", ")"],
    ["x = ", "{1, ", "1", "}"],
    ["x = ", "a[", "1", "]"],
    ["x = ", "f(1, ", "1", ")"],
    ["x = ", "`{ ", "1", " }`"],
    ["x = ", "function() return ", "1", " end"],
    ["x = ", "not ", "1", ""],
    ["x = ", "- ", "1", ""],
    ["x = ", "a + ", "1", ""],
    ["x = ", "a .. ", "1", ""],
    ["x = ", "a < b > ", "1", ""],
    ["x = ", "if a then b else ", "1", ""],
    ["x = ", "if ", "a", " then b else c"],
    ["x = ", "if a then ", "1", " else c"],
    ["x = ", "(", "1", " + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a)"],
    ["x = a", "", "", ":b()"],
    ["", "do f() ", "wait()", " end"],
    ["", "if a then f() else ", "wait()", " end"],
    ["", "while a do ", "wait()", " end"],
    ["", "repeat ", "wait()", " until a"],
    ["type T = ", "A<B, ", "C", " >"],
    ["type T = ", "<A, B>(A) -> ", "C", ""],
    ["type T = ", "{ read a: ", "C", " }"],
    ["type T = ", "typeof(a :: ", "C", ")"],
];

fn nested([start, opener, middle, closer]: [&str; 4], depth: usize) -> String {
    format!("function f() wait() {start}{}{middle}{} end", opener.repeat(depth), closer.repeat(depth))
}

#[test]
fn every_kind_of_nesting_is_refused_before_it_can_overflow() {
    let depths: Vec<_> = (0..2000).collect();
    for shape in SHAPES {
        let too_deep = depths.partition_point(|&depth| check_limits(&nested(shape, depth)).is_ok());
        assert!((20..=1000).contains(&too_deep), "{shape:?} is refused at {too_deep}");
        let deepest = nested(shape, too_deep - 1);
        assert_eq!(rewrite(&deepest).map(drop), Ok(()), "{shape:?}");
        assert!(lint(&[&deepest]).len() <= 1);
        assert_refused(&nested(shape, 10_000), 1, "nested too deeply");
    }
}

#[test]
fn wrong_closers_do_not_hide_nesting() {
    for part in ["( ] ", "do ) ", "{ end ", "if local a = b then c else "] {
        assert_refused(&format!("x = {}", part.repeat(10_000)), 1, "nested too deeply");
    }
}

#[test]
fn long_flat_scripts_are_accepted() {
    let statements = [
        "a.b = c + 1\n",
        "f(1)\n",
        "x = if a < b then c else d\n",
        "if a then b() end\n",
        "function M.f(a: A<B>): C? end\n",
        "for i = 1, 2 do end\n",
        "repeat until a < b\n",
        "type T = A<B>\n",
        "x = `{a}`\n",
    ];
    let mut sources: Vec<_> = statements.iter().map(|statement| statement.repeat(1200)).collect();
    sources.push(format!("x = {{ {} }}", "{ a = -1, b = f(2) }, ".repeat(1200)));
    sources.push(format!("if a then {} end", "f() elseif a.b == 1 then ".repeat(1200)));
    for source in sources {
        assert_eq!(rewrite(&source).map(drop), Ok(()), "{}", &source[..40]);
    }
}

#[test]
fn sizes_are_limited() {
    assert_refused(&" ".repeat(2 << 20), 1, "the limit is 1048576");
    assert_refused(&"local a ".repeat(300), 1, "200 locals");
    assert_refused(&format!("function f() {} end", "wait() ".repeat(1001)), 1, "1000 waits at most");
    let crowded = format!("function f() {} {} end ", "local a ".repeat(150), "wait() ".repeat(1000)).repeat(5);
    let long_name = format!("function f({}) {} end", "a".repeat(100_000), "wait() ".repeat(1000));
    [crowded, long_name].iter().for_each(|it| assert_refused(it, 1, "too many locals across too many waits"));
}
