//! Writes random programs twice over: as tasks, and as plain functions that yield in a coroutine.
//!
//! A program adds the method `run` to the table `Program`, and prints a trace. The coroutine yields once for each tick
//! that the task would wait. Where the task waits for the signal `ping`, it yields that name and is given the data.
//! Lines that start with `~` show what only the engine defines, such as the order of keys.

/// SplitMix64, so that a seed means the same program on every machine.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}

pub struct Program {
    pub tasks: String,
    pub coroutine: String,
}

/// Few, so that they often shadow each other. The first two are also file-level locals.
const NAMES: [&str; 5] = ["a", "b", "c", "type", "i"];

const PRELUDE: &str = "local a, b, trace = 100, 200, print
local function noisy(value) trace('evaluated', value) return value end
local function several(...) return ... end
local Vec, Tagged = unpack(require('classes'))
local IDLE, CHASE = { speed = 0 }, { speed = 3 }
local count, bag, set, callbacks = 0, { state = IDLE, at = Vec.new(0) }, {}, {}
local weak = setmetatable({}, { __mode = 'k' })
local locked = setmetatable({}, { __iter = function() return ipairs({ 4, 5 }) end, __metatable = false })
total = 0
local function counter(n) return function(by) n += by return n end, function() return n end end
local function dive(depth, ...)
    if depth > 0 then return (dive(depth - 1, depth, ...)) + 1 end
    for _, ok in { 1, 2 } do pcall(function(...) coroutine.yield(select('#', ...) + ok) error('x') end, ...) end
    xpcall(function() coroutine.yield(0) error('late', 0) end, function(why) trace(why) end)
    for word in string.gmatch('a bb ccc', '%a+') do coroutine.yield(#word) end
    return 0
end
local function numbers(from)
    return coroutine.wrap(function()
        local sum, peek = from, nil
        bag.peek = function() return sum end
        while true do
            for item in function(_, last) coroutine.yield(-1) return not last and 1 or nil end do sum += item end
            sum += dive(2) + #{ sum, coroutine.yield(sum) or 1, 3 }
        end
    end)
end
local ticker = numbers(1)
";

/// `scripts/classes.lua`, which the programs require.
pub const CLASSES: &str = "local Vec = {}
Vec.__index = Vec
local made = 0
function Vec.new(x) made += 1 return setmetatable({ x = x }, Vec) end
function Vec.__add(a, b) return Vec.new((a.x + b.x) % 11) end
function Vec.__eq(a, b) return a.x == b.x end
function Vec.__lt(a, b) return a.x < b.x end
function Vec.__len(it) return it.x end
function Vec.__call(it, by) return it.x * by end
function Vec.__concat(a, b) return `{a}{b}` end
function Vec.__tostring(it) return `<{it.x} of {made}>` end
local Tagged = setmetatable({ __add = Vec.__add, __tostring = Vec.__tostring }, Vec)
Tagged.__index = Tagged
return { Vec, Tagged }";

pub fn program(seed: u64) -> Program {
    let mut writer = Writer { random: Random(seed), scope: Vec::new(), callable: Vec::new(), looping: false, marks: 0 };
    let mut text = PRELUDE.to_owned();
    let heads = [
        ("local function first(", "first("),
        ("Program.second = function(", "Program.second("),
        ("local third = function(", "third("),
    ];
    for (head, call) in heads {
        text += &writer.function(head);
        writer.callable.push(call);
    }
    text += &writer.function("function Program:fourth(");
    text += "function Program:run()
        local p, q, r = «wait|several»(self:fourth(1, 2, nil, 4, nil))
        trace('results', p, q, r)
    end\n";
    Program { tasks: choose(&text, 0), coroutine: choose(&text, 1) }
}

/// Text written `«as tasks|as a coroutine»` differs between the two.
fn choose(text: &str, side: usize) -> String {
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => part.to_owned(),
        _ => part.split('|').nth(side).unwrap().to_owned(),
    };
    text.split(['«', '»']).enumerate().map(part).collect()
}

struct Writer {
    random: Random,
    /// The function's own locals, all of them numbers.
    scope: Vec<&'static str>,
    callable: Vec<&'static str>,
    looping: bool,
    marks: usize,
}

impl Writer {
    fn function(&mut self, head: &str) -> String {
        let (first, second) = (self.random.pick(&NAMES[..2]), self.random.pick(&NAMES[2..]));
        self.scope = vec![first, second];
        let body = self.statements(3);
        let end = if self.random.below(3) == 0 { String::new() } else { self.leave_function() };
        format!("{head}{first}: number, {second}, ...)\nlocal box = {{ n = 0 }}\n{body}{}\n{end}\nend\n", self.pause())
    }

    fn statements(&mut self, depth: usize) -> String {
        let count = 1 + self.random.below(4);
        (0..count).map(|_| self.statement(depth) + self.random.pick(&["\n", "\n", ";\n", " ", " -- é\n"])).collect()
    }

    /// A block whose head declares `locals`. Every block starts by leaving a trace.
    fn block(&mut self, depth: usize, locals: &[&'static str], is_loop: bool) -> String {
        let (outer, was_looping) = (self.scope.len(), self.looping);
        self.scope.extend(locals);
        self.looping |= is_loop;
        let text = format!("\n{}\n{}", self.trace(), self.statements(depth - 1));
        self.scope.truncate(outer);
        self.looping = was_looping;
        text
    }

    fn statement(&mut self, depth: usize) -> String {
        let (name, other) = (self.random.pick(&NAMES), self.random.pick(&NAMES));
        let (own, value, condition) = (self.random.pick(&self.scope), self.number(), self.condition());
        if self.random.below(3) == 0 {
            return self.ordinary(own, &value);
        }
        match self.random.below(if depth == 0 { 15 } else { 25 }) {
            0 => self.trace(),
            1..=3 => self.pause(),
            4 => self.declare(format!("local {name}: number = {value}"), &[name]),
            5 => self.declare(format!("local {name}, {other} = several({value},\n{own}, 7)"), &[name, other]),
            6 => format!("{own} {} {value}", self.random.pick(&["=", "+=", "-="])),
            7 => format!("box.n += {value}"),
            8 => self.declare(format!("local {name} = «wait('ping')|coroutine.yield('ping')»"), &[name]),
            9 => {
                let target = self.random.pick(&[own, "box.n", "box[noisy('n')]"]);
                format!("do local sent = «wait 'ping'|coroutine.yield('ping')» {target} = sent end")
            }
            10 => format!("{own} = «wait(\n'ping'\n) :: number|coroutine.yield('ping')»"),
            11 if !self.callable.is_empty() => {
                format!("do local p, q, r; p, q, r = {} trace('got', p, q, r) end", self.await_call())
            }
            11 | 12 => format!("local function bump() {own} += 1 return {value} end trace('closure', bump())"),
            13 if self.looping => format!("if {condition} then {} end", self.random.pick(&["break", "continue"])),
            13 => format!("if {condition} and {} then {} end", self.condition(), self.leave_function()),
            14 => "trace('extra', select('#', ...), (...), ...)".to_owned(),
            15 => format!("do{}end", self.block(depth, &[], false)),
            16..=18 => self.branches(depth, condition),
            19 | 20 => {
                let range = self.random.pick(&[
                    "1, noisy(2)",
                    "3, 1, noisy(-2)",
                    "0.1, 0.35, 0.1",
                    "1, 0",
                    "noisy(1), several(2, 9)",
                ]);
                format!("for {name} = {range} do{}end", self.block(depth, &[name], true))
            }
            21 => {
                let list =
                    self.random.pick(&["{ 5, noisy(6) }", "ipairs({ 7, 8 })", "pairs({ 9 })", "next, { 3, 4 }", "{}"]);
                format!("for {name}, {other} in {list} do{}end", self.block(depth, &[name, other], true))
            }
            22 => format!("for {name}: number in ipairs {{ 1, 1 }} do{}end", self.block(depth, &[name], true)),
            23 => format!("local n = 0 while noisy(n < 2) do n += 1{}end", self.block(depth, &[], true)),
            _ => {
                let body = self.block(depth, &[], true);
                format!("local n = 0 repeat n += 1 local done = n >= 2 do{body}end {} until noisy(done)", self.pause())
            }
        }
    }

    /// A statement with objects, closures, coroutines or a wait within an expression.
    fn ordinary(&mut self, own: &str, value: &str) -> String {
        const PING: &str = "«wait('ping')|coroutine.yield('ping')»";
        let pause = self.pause();
        match self.random.below(18) {
            0 => format!("bag.at += Vec.new({value}) trace(tostring(bag.at), #bag.at, bag.at(2), bag.at < Vec.new(5))"),
            1 => format!("bag.at = setmetatable({{ x = {value} }}, Tagged) + bag.at trace(bag.at .. '!')"),
            2 => "bag.state = if bag.state == IDLE then CHASE else IDLE trace(bag.state.speed)".to_owned(),
            3 => format!("count += {value} total += 1 CHASE.speed += 1 trace(count, total, _G.total, CHASE.speed)"),
            4 => format!("do local add, get = counter({value}) add(1) {pause} add(2) trace(get()) bag.get = get end"),
            5 => format!("table.insert(callbacks, function() {own} += 1 return {own} end)"),
            6 => "for index = math.max(1, #callbacks - 2), #callbacks do trace(callbacks[index]()) end".to_owned(),
            7 => format!("set[{}] = {value}", self.random.pick(&["{}", "function() return box end", "IDLE", "noisy"])),
            8 => "do local sum, order = 0, '~' for key, it in set do sum += it order ..= `{key} ` end trace(sum) trace(order) end"
                .to_owned(),
            9 => "do local key = next(set) trace('~', key) trace(key ~= nil) end".to_owned(),
            10 => "trace(ticker(), ticker(1), bag.peek())".to_owned(),
            11 => format!("bag.own = bag.own or numbers({value}) trace(bag.own(), bag.own(), bag.peek())"),
            12 => format!("trace(noisy({own}) + {PING}, #{{ 1, {PING}, {value} }}, `a{{{PING}}}`)"),
            13 => format!("if {PING} % 2 == 0 or {PING} then trace(pcall(function() {pause} error('e', 0) end)) end"),
            14 => format!("trace(«wait|several»((function(by) {pause} {own} += by return {own} end)(2)), {own} + 0)"),
            15 => format!("for _, it in locked do {pause} trace(it) end"),
            16 => format!("do local list = {{ 1 }} for at, it in list do list[2] = 9 {pause} trace(at, it) end end"),
            _ => "weak[{}], weak[box] = 1, 2 collectgarbage('collect') trace(weak[box]) \
                  do local n = 0 for _ in weak do n += 1 end trace('~', n) end"
                .to_owned(),
        }
    }

    fn branches(&mut self, depth: usize, condition: String) -> String {
        let mut text = format!("if {condition} then{}", self.block(depth, &[], false));
        for _ in 0..self.random.below(3) {
            text += &format!("elseif {} then{}", self.condition(), self.block(depth, &[], false));
        }
        if self.random.below(2) == 0 {
            text += &format!("else{}", self.block(depth, &[], false));
        }
        text + "end"
    }

    fn declare(&mut self, text: String, names: &[&'static str]) -> String {
        self.scope.extend(names);
        text
    }

    fn pause(&mut self) -> String {
        let forms = [
            "«wait()|coroutine.yield()»",
            "«wait()|coroutine.yield()»",
            "«wait(ticks(noisy(2)))|for _ = 1, noisy(2) do coroutine.yield() end»",
        ];
        self.random.pick(&forms).to_owned()
    }

    fn await_call(&mut self) -> String {
        let (callee, extra) = (self.random.pick(&self.callable), self.random.pick(&["", ", ...", ", nil, 3, nil"]));
        format!("«wait|several»({callee}{}, {}{extra}))", self.number(), self.number())
    }

    fn leave_function(&mut self) -> String {
        match self.random.below(5) {
            0 => "return".to_owned(),
            1 => "return ...".to_owned(),
            2 if !self.callable.is_empty() => format!("return {}", self.await_call()),
            _ => format!("return {}, nil, box.n", self.number()),
        }
    }

    /// Leaves some locals out, so that not all of them are live at every wait.
    fn trace(&mut self) -> String {
        self.marks += 1;
        let mark = self.marks;
        format!("trace({mark}, {}, {})", self.number(), self.random.pick(&["box.n", "a", "b"]))
    }

    fn number(&mut self) -> String {
        let (own, constant) = (self.random.pick(&self.scope), self.random.below(9));
        match self.random.below(5) {
            0 => format!("noisy({own})"),
            1 => format!("({own} + {}) % 7", self.random.pick(&["a", "b"])),
            2 => format!("(if {own} > {constant} then {own} else #`é{{{own}}}`)"),
            3 => constant.to_string(),
            _ => own.to_owned(),
        }
    }

    fn condition(&mut self) -> String {
        format!("noisy({} % 3 < {}) or false", self.number(), 1 + self.random.below(2))
    }
}
