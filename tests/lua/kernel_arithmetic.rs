//! Random arithmetic gives the same bits in Luau's interpreter, in its machine code, and in each kind of kernel.

use super::generate::Random;
use crate::common::{Pack, UNHURRIED};

/// Each program takes and gives a row: two numbers and two vectors. `same` is a number that all rows share.
const PRELUDE: &str =
    "local WEIGHTS, SETTINGS = { 0.5, -2, 3 }, { scale = 1.25, up = vector.create(0, 1, 0), on = true }
local function pick(condition, a, b) if condition then return a end return b end
local function both(a, b) return a + b, a - b end
local function sane(x) return if x ~= x then 7 else math.clamp(x, -1e6, 1e6) end
local function sane_vector(v) return vector.create(sane(v.x), sane(v.y), sane(v.z)) end
return function(n, m, v, p, same)
";

fn number(random: &mut Random, depth: usize) -> String {
    let leaves =
        ["n", "m", "n", "m", "same", "v.x", "p.y", "v.z", "SETTINGS.scale", "game.dt", "WEIGHTS[2]", "#WEIGHTS"];
    let literals = ["0", "1", "2", "3", "0.5", "0.1", "-1", "10", "1e-320", "1e300", "math.huge", "math.pi"];
    if depth == 0 {
        return if random.below(3) == 0 { random.pick(&literals) } else { random.pick(&leaves) }.to_owned();
    }
    let inner = random.below(depth);
    let ([a, b, c], [v, w]) = ([(); 3].map(|()| number(random, inner)), [(); 2].map(|()| vector(random, inner)));
    let of_one = "abs floor ceil round sqrt sin cos tan asin acos atan sinh cosh tanh exp log log10 sign deg rad";
    match random.below(14) {
        0..=3 => format!("({a} {} {b})", random.pick(&["+", "-", "*", "/", "//", "%", "^"])),
        4 => format!("(({a}) ^ {})", random.pick(&["2", "3", "0.5", "1.5"])),
        5 | 6 => format!("math.{}({a})", random.pick(&Vec::from_iter(of_one.split(' ')))),
        7 => format!("math.{}({a}, {b})", random.pick(&["min", "max", "pow", "atan2", "fmod"])),
        8 => format!("math.{}({a}, {b}, {c})", random.pick(&["min", "max", "lerp"])),
        9 => {
            random.pick(&[format!("math.clamp({a}, -1, 0)"), format!("math.log({a}, 2)"), format!("math.log({a}, 3)")])
        }
        10 => random.pick(&[format!("vector.dot({v}, {w})"), format!("vector.magnitude({v})"), format!("({v}).y")]),
        11 => format!("(- {a})"),
        // The sign of a zero shows here.
        12 => format!("math.atan2({a}, -1)"),
        _ => {
            let condition = condition(random, inner);
            random.pick(&[
                format!("(if {condition} then {a} else {b})"),
                format!("pick({condition}, {a}, {b})"),
                format!("({a} < {c} and {a} or {b})"),
                format!("math.max(both({a}, {b}))"),
            ])
        }
    }
}

fn vector(random: &mut Random, depth: usize) -> String {
    if depth == 0 {
        return random.pick(&["v", "p", "v", "p", "SETTINGS.up", "vector.zero", "vector.one"]).to_owned();
    }
    let inner = random.below(depth);
    let ([a, b], [v, w]) = ([(); 2].map(|()| number(random, inner)), [(); 2].map(|()| vector(random, inner)));
    match random.below(9) {
        0 | 1 => format!("({v} {} {w})", random.pick(&["+", "-", "*", "/", "//"])),
        2 => format!("({v} {} {a})", random.pick(&["*", "/", "//"])),
        3 => format!("({a} {} {v})", random.pick(&["*", "/", "//"])),
        4 => format!("vector.{}({v})", random.pick(&["normalize", "floor", "ceil", "abs", "sign"])),
        5 => format!("vector.{}({v}, {w})", random.pick(&["cross", "min", "max"])),
        6 => random.pick(&[
            format!("vector.create({a}, {b}, n)"),
            format!("vector.create({a}, {b})"),
            format!("(- {v})"),
        ]),
        7 => {
            random.pick(&[format!("vector.lerp({v}, {w}, {a})"), format!("vector.clamp({v}, vector.zero, vector.one)")])
        }
        _ => format!("(if {} then {v} else {w})", condition(random, inner)),
    }
}

fn condition(random: &mut Random, depth: usize) -> String {
    match random.below(if depth == 0 { 5 } else { 8 }) {
        0..=2 => {
            let operator = random.pick(&["<", "<=", ">", ">=", "==", "~="]);
            format!("({} {operator} {})", number(random, depth), number(random, depth))
        }
        3 => format!("({} == {})", vector(random, depth), vector(random, depth)),
        4 => random.pick(&["SETTINGS.on", "flag", "(flag == false)"]).to_owned(),
        5 => format!("(not {})", condition(random, depth - 1)),
        _ => format!("({} {} {})", condition(random, depth - 1), random.pick(&["and", "or"]), condition(random, 0)),
    }
}

fn block(random: &mut Random, depth: usize) -> String {
    let statement = |random: &mut Random| match random.below(if depth == 0 { 5 } else { 9 }) {
        0 | 1 => format!("{} {} {}", random.pick(&["n", "m"]), random.pick(&["=", "+="]), number(random, 3)),
        2 | 3 => format!("{} {} {}", random.pick(&["v", "p"]), random.pick(&["=", "-="]), vector(random, 3)),
        4 => format!("flag = {}", condition(random, 2)),
        5 => format!(
            "if {} then {} else {} end",
            condition(random, 2),
            block(random, depth - 1),
            block(random, depth - 1)
        ),
        6 => format!("if {} then return sane(m), sane(n), sane_vector(p), sane_vector(v) end", condition(random, 1)),
        _ => {
            let head = random.pick(&[
                "k = 1, 3",
                "k = 4, 1, -2",
                "_, k in WEIGHTS",
                "k in ipairs(WEIGHTS)",
                "k in pairs(WEIGHTS)",
            ]);
            let (leave, when) = (random.pick(&["break", "continue"]), condition(random, 1));
            format!("for {head} do n += k if {when} then {leave} end {} end", block(random, 0))
        }
    };
    (0..1 + random.below(3)).map(|_| statement(random) + "\n").collect()
}

fn program(seed: u64) -> String {
    let body = block(&mut Random(seed), 2);
    format!("{PRELUDE}local flag = n < m\n{body}return sane(n), sane(m), sane_vector(v), sane_vector(p)\nend")
}

/// What `load` compiles is never machine code. Every entity runs the program as a task, as an `update` and in columns.
const MAIN: &str = "local shared = require('shared')
local VALUES = { 0, -0, 1, -1, 0.5, -2.5, 0.49999999999999994, 2, 3, 1e-40, 1e6, 0.1, -7.3, 100 }
local function value() return if math.random() < 0.6 then VALUES[math.random(#VALUES)] else math.random() * 8 - 4 end
local function some_vector() return vector.create(value(), value(), value()) end
local function bits(n, m, v, p) return string.pack('ddffffff', n, m, v.x, v.y, v.z, p.x, p.y, p.z) end
local rows, entities = {}, {}
local Main = {}
function Main:start()
    for index = 1, 600 do
        entities[index] = world.spawn({ row = {}, behaviours = { updated = {}, woken = {} } })
    end
end
function Main:update()
    world.columns({ 'row.n', 'row.m', 'row.v', 'row.p' }, function(count, ns, ms, vs, ps)
        for i = 1, count do
            ns[i], ms[i], vs[i], ps[i] = shared.program(ns[i], ms[i], vs[i], ps[i], 1.5)
        end
    end)
end
function prepare(name)
    shared.program = require(name).run
    for index, it in entities do
        local n, m, v, p = value(), value(), some_vector(), some_vector()
        rows[index], it.n, it.m, it.v, it.p, it.n2, it.m2, it.v2, it.p2 = { n, m, v, p }, n, m, v, p, n, m, v, p
    end
    world.columns({ 'row.n', 'row.m', 'row.v', 'row.p' }, function(_, ns, ms, vs, ps)
        for i, row in rows do ns[i], ms[i], vs[i], ps[i] = unpack(row) end
    end)
end
function compare(text)
    local interpreted = assert(load(text))()
    world.columns({ 'row.n', 'row.m', 'row.v', 'row.p' }, function(_, ns, ms, vs, ps)
        for i, it in entities do
            local n, m, v, p = unpack(rows[i])
            local expected = { interpreted(n, m, v, p, 1.5) }
            for way, got in {
                ['machine code'] = { shared.program(n, m, v, p, 1.5) },
                columns = { ns[i], ms[i], vs[i], ps[i] },
                update = { it.n, it.m, it.v, it.p },
                task = { it.n2, it.m2, it.v2, it.p2 },
            } do
                if bits(unpack(got)) ~= bits(unpack(expected)) then
                    local function shown(row) return `{row[1]}; {row[2]}; {row[3]}; {row[4]}` end
                    error(`{way} gave {shown(got)} for {shown(rows[i])}, and not {shown(expected)}\\n{text}`)
                end
            end
        end
    end)
end
return Main";

const UPDATED: &str = "local shared = require('shared')
return { update = function(self) self.n, self.m, self.v, self.p = shared.program(self.n, self.m, self.v, self.p, 1.5) end }";

const WOKEN: &str = "local shared = require('shared')
return { start = function(self)
    local same = 1.5
    while true do
        wait()
        self.n2, self.m2, self.v2, self.p2 = shared.program(self.n2, self.m2, self.v2, self.p2, same)
    end
end }";

#[test]
fn kernels_and_machine_code_give_the_bits_of_the_interpreter() {
    let seeds = std::env::var("TALLOW_LUA_SEEDS").map_or(60, |count| count.parse().unwrap());
    let pack = Pack::new(&[
        UNHURRIED,
        ("components/row.toml", "fields = { n = 0, m = 0, v = [0, 0, 0], p = [0, 0, 0] }"),
        ("scripts/main.lua", MAIN),
        ("scripts/updated.lua", UPDATED),
        ("scripts/woken.lua", WOKEN),
        ("scripts/shared.lua", "return { program = function() return 0, 0, vector.zero, vector.zero end }"),
    ]);
    let programs = Vec::from_iter((0..seeds).map(program));
    for (seed, text) in programs.iter().enumerate() {
        let module = text.replace("return function(n,", "return { run = function(n,") + " }";
        pack.write(&format!("scripts/program{seed}.lua"), module);
    }
    let mut play = pack.play();
    play.clean();
    for (seed, text) in programs.iter().enumerate() {
        play.eval(&format!("prepare('program{seed}')"));
        play.ticks(1).clean();
        let loops = play.game.simulation().loops();
        let compiled = loops.iter().filter(|it| it.fallback.is_none() && it.rows == 600).count();
        assert_eq!(compiled, 3, "{loops:#?}\n{text}");
        play.eval(&format!("compare([==[{text}]==])"));
    }
}

#[test]
fn machine_code_that_knows_its_vectors_rounds_as_the_interpreter_does() {
    let text = "local function typed(v: vector, w: vector) return `{v // 0.1}; {v // w}; {2 // w}; {vector.dot(v * 0, -w)}` end
        local function made(x) return vector.create(x, x, x) // 0.1 end
        local function held(list) local v: vector = list[1] return v // 0.1 end
        return { shown = function() return `{typed(vector.one * 2, vector.one / 10)}; {made(2)}; {held({ vector.one * 2 })}` end }";
    let mut play = Pack::new(&[("scripts/maths.lua", text)]).play();
    let expected = "\"19, 19, 19; 19, 19, 19; 19, 19, 19; -0; 19, 19, 19; 19, 19, 19\"";
    assert_eq!(play.eval(&format!("load([==[{text}]==])().shown()")), expected);
    assert_eq!(play.eval("require('maths').shown()"), expected);
}
