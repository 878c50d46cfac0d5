//! A host and its guests in this process, and the game that they play.

use std::net::SocketAddr;

use tallow::game::{Entry, Game, Line, Network, Options, Role};
use tallow::input::Input;

use crate::common::Pack;

pub const DT: f64 = 1.0 / 60.0;
pub const CODE: &str = "open sesame";
pub const GOOD: Line = Line { delay: 0.0, jitter: 0.0, loss: 0.0 };
pub const SLOW: Line = Line { delay: 0.15, jitter: 0.0, loss: 0.0 };
pub const BAD: Line = Line { delay: 0.15, jitter: 0.03, loss: 0.05 };

/// Each player has a ball, which pushes crates about. Every machine prints every tick's hash.
pub const ARENA: [(&str, &str); 3] = [
    (
        "scenes/main.toml",
        "[entities]
        floor = { position = [0, -0.5, 0], body = { kind = 'fixed', size = [400, 1, 400] } }
        left = { position = [2, 0.5, 0], body = {} }
        right = { position = [5, 0.5, 0.2], body = {} }
        eye = { position = [0, 5, 10], camera = {} }",
    ),
    (
        "scripts/main.lua",
        "local Main = { fields = { balls = {}, comings = 0 } }
        function Main:start() self:on_signal('player_joined', 1) end
        function Main:update() print(game.tick, game.hash()) end
        function Main:on_signal(name, player)
            if name == 'player_joined' then
                self.comings += 1
                self.balls[player] = self.balls[player] or world.spawn({
                    name = `ball{player}`, position = { -2 * player, 0.5, 0 }, body = { shape = 'sphere' },
                    behaviours = { ball = { player = player } },
                })
            end
        end
        return Main",
    ),
    (
        "scripts/ball.lua",
        "local Ball = { fields = { player = 1, speed = 3, jumps = 0, luck = 0 } }
        function Ball:update()
            local own = input.player(self.player)
            self.body.velocity = vector.create(own.axis('move_left', 'move_right') * self.speed, self.body.velocity.y, 0)
            if own.pressed('jump') then
                self.jumps += 1
                self.luck = math.random()
                audio.play('sounds/pickup')
                particles.create('dust', { position = self.position, count = 1 })
                print(`player {self.player} jumps`)
            end
        end
        return Ball",
    ),
];

pub struct Machine {
    pub game: Game,
    /// For its next tick.
    pub input: Input,
    pub printed: Vec<String>,
    /// Its notes, warnings and errors.
    pub said: Vec<String>,
    /// A machine that hangs sends and hears nothing.
    pub hangs: bool,
    owed: f64,
}

impl Machine {
    pub fn open(options: Options) -> Machine {
        let game = Game::open(options).unwrap_or_else(|diagnostic| panic!("{diagnostic}"));
        Machine { game, input: Input::default(), printed: Vec::new(), said: Vec::new(), hangs: false, owed: 0.0 }
    }

    pub fn frame(&mut self) {
        if self.hangs || self.game.is_over() {
            return;
        }
        self.game.exchange(DT);
        self.owed += self.game.speed();
        while self.owed >= 1.0 && !self.game.is_over() {
            self.owed -= 1.0;
            self.game.tick(std::mem::take(&mut self.input));
        }
        for entry in self.game.log.take() {
            match entry {
                Entry::Printed(line) => self.printed.push(line),
                Entry::Note(text) => self.said.push(text),
                Entry::Diagnostic(diagnostic) => self.said.push(diagnostic.to_string()),
            }
        }
    }

    pub fn act(&mut self, input: Input) {
        self.input = std::mem::take(&mut self.input).and(input);
    }

    pub fn tap(&mut self, key: &str) {
        self.act(Input::press(key).and(Input::release(key)));
    }

    /// Without the quotes round texts.
    #[track_caller]
    pub fn eval(&mut self, lua: &str) -> String {
        self.game.evaluate(lua).unwrap_or_else(|error| panic!("{lua}: {error}")).replace('"', "")
    }

    pub fn has_said(&self, text: &str) -> bool {
        self.said.iter().any(|line| line.contains(text))
    }

    #[track_caller]
    pub fn says(&self, parts: &[&str]) {
        let has_all = |line: &String| parts.iter().all(|part| line.contains(part));
        assert!(self.said.iter().any(has_all), "expected {parts:?} in:\n{}", self.said.join("\n"));
    }
}

pub fn hosting() -> Network {
    let role = Some(Role::Host(Some(([127, 0, 0, 1], 0).into())));
    Network { role, code: CODE.parse().ok(), ..Network::default() }
}

/// However slow the machine that runs the test, such a guest predicts all the way.
pub fn joining(address: SocketAddr, line: Line) -> Network {
    let (role, code) = (Some(Role::Guest(Some(address.to_string()))), CODE.parse().ok());
    Network { role, code, line, ends_with_host: true, rollback_share: Some(1e9), ..Network::default() }
}

pub struct Party {
    pub host: Machine,
    pub guests: Vec<Machine>,
    pub pack: Pack,
}

impl Party {
    pub fn new(files: &[(&str, &str)]) -> Party {
        Party::of(Pack::new(files))
    }

    pub fn of(pack: Pack) -> Party {
        Party { host: Machine::open(Options { network: hosting(), ..pack.options() }), guests: Vec::new(), pack }
    }

    pub fn address(&self) -> SocketAddr {
        self.host.game.invitation().unwrap().0.unwrap()
    }

    /// Those of a guest with the host's files, and a folder of this name for its own.
    pub fn options(&self, name: &str, line: Line) -> Options {
        Options { network: joining(self.address(), line), saves: Some(self.pack.beside(name)), ..self.pack.options() }
    }

    /// Returns the guest's index, once it is in the game or has given up.
    pub fn admit(&mut self, options: Options) -> usize {
        self.guests.push(Machine::open(options));
        let index = self.guests.len() - 1;
        self.until(|party| party.guests[index].game.is_guest() || party.guests[index].game.is_over());
        self.frames(60);
        index
    }

    pub fn join(&mut self, name: &str, line: Line) -> usize {
        let index = self.admit(self.options(name, line));
        assert!(self.guests[index].game.is_guest(), "{:?}", self.guests[index].said);
        index
    }

    pub fn all(&mut self) -> impl Iterator<Item = &mut Machine> {
        [&mut self.host].into_iter().chain(&mut self.guests)
    }

    pub fn frames(&mut self, count: usize) {
        (0..count).for_each(|_| self.all().for_each(Machine::frame));
    }

    #[track_caller]
    pub fn until(&mut self, is_done: impl Fn(&Party) -> bool) {
        for _ in 0..3000 {
            if is_done(self) {
                return;
            }
            self.frames(1);
        }
        panic!("that never came: {:#?}", Vec::from_iter(self.all().map(|it| it.said.clone())));
    }

    /// The host takes in the pack's files as they are now.
    pub fn reload(&mut self) {
        let mut diagnostics = Vec::new();
        let sources = crate::common::disk(self.pack.layout()).read(&mut diagnostics);
        self.host.game.reload(sources, diagnostics);
    }

    /// Asserts that each guest has printed a stretch of what the host has, line for line, and never diverged.
    #[track_caller]
    pub fn agrees(&mut self) {
        for Machine { printed, said, .. } in &self.guests {
            assert!(printed.len() > 10 && !said.iter().any(|line| line.contains("diverged")), "{said:#?}");
            let start = self.host.printed.iter().position(|line| *line == printed[0]).expect("the host printed that");
            let wrong = printed.iter().zip(&self.host.printed[start..]).find(|(own, hosts)| own != hosts);
            assert_eq!(wrong, None);
            assert!(start + printed.len() <= self.host.printed.len());
        }
    }
}
