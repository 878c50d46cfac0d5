//! A host and its guests over loopback, on a clock of the benchmark's own, and a relay in a process of its own.

use std::error::Error;
use std::fs;
use std::io::{BufRead, BufReader};
use std::net::UdpSocket;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use glam::Vec2;

use super::scripts::BEHAVIOUR;
use super::{BenchResult, Benchmark, Workload, median_of, print, time};
use crate::app::game::{Game, Network, Options, Role};
use crate::app::net::Line;
use crate::app::net::datagram::{Body, Datagram};
use crate::core::input::{Change, Input};

pub(crate) const BENCHMARKS: &[Benchmark] = &[("online", online), ("relay", relay)];

const DT: f64 = 1.0 / 60.0;
/// How many ticks a rollback runs again.
const DEPTH: u64 = 8;
const ROLL: &str =
    "return { update = function(self) self.body.velocity = vector.create(math.sin(game.time), 0, 0) end }";

/// So many of `swarm`'s agents, and a hundred balls that scripts keep rolling.
fn host(agents: usize) -> Result<Workload, Box<dyn Error>> {
    let agents = (0..agents).map(|i| format!("a{i} = {{ behaviours.agent.goal = [{}, 0, {}] }}\n", i % 50 + 2, i % 37));
    let balls = (0..100).map(|i| {
        let position = [i % 10 * 2, 1, i / 10 * 2];
        format!("b{i} = {{ position = {position:?}, body.shape = 'sphere', behaviours = ['roll'] }}\n")
    });
    let floor = "floor = { position = [0, -0.5, 0], body = { kind = 'fixed', size = [200, 1, 200] } }\n";
    let scene = String::from_iter(["[entities]\n".to_owned(), floor.to_owned()].into_iter().chain(agents).chain(balls));
    let files = [("scenes/main.toml", &*scene), ("scripts/agent.lua", BEHAVIOUR), ("scripts/roll.lua", ROLL)];
    let network = Network { role: Some(Role::Host(Some(([127, 0, 0, 1], 0).into()))), ..Network::default() };
    Workload::with(&files, Options { network, ..Options::default() })
}

fn guest(host: &Workload, line: Line, rollback_share: f64) -> Result<Game, Box<dyn Error>> {
    let (address, code) = host.game.invitation().ok_or("nobody hosts")?;
    let role = Some(Role::Guest(address.map(|address| address.to_string())));
    let network = Network { role, code: Some(code), line, rollback_share: Some(rollback_share), ..Network::default() };
    let saves = Some(host.folder.path().join(".guest"));
    Ok(Game::open(Options { layout: host.game.layout().clone(), saves, network, ..Options::default() })?)
}

fn online() -> BenchResult {
    rollback()?;
    let keys = |frame: usize| match frame % 20 {
        0 => Input::press("w"),
        10 => Input::release("w"),
        _ => Input::default(),
    };
    traffic("online_bytes", 100, keys)?;
    traffic("online_bytes_large", 10_000, keys)?;
    traffic("online_bytes_mouse", 100, |frame| keys(frame).and(Input::mouse(Vec2::new(frame as f32 % 7.0, 1.0))))
}

/// A guest's whole frame in which it goes back and runs [`DEPTH`] ticks, beside a tick of the same game alone. The host
/// moves its mouse all the time, so every guess is wrong. The line sets the depth, so several are tried.
fn rollback() -> BenchResult {
    let (mut ticks, mut frames) = (Vec::new(), Vec::new());
    for delay in [0.0, 0.015, 0.03] {
        let (mut alone, mut host) = (host(1000)?, host(1000)?);
        let (mut guest, mut owed) = (guest(&host, Line { delay, jitter: 0.01, loss: 0.0 }, f64::MAX)?, 0.0);
        for _ in 0..600 {
            ticks.push(time(|| alone.game.tick(Input::default())));
            host.game.exchange(DT);
            host.game.tick(Change::Movement(Vec2::X).into());
            guest.exchange(DT);
            owed += guest.speed();
            while owed >= 1.0 {
                let before = guest.guest_statistics().unwrap_or_default();
                let milliseconds = time(|| guest.tick(Input::default()));
                let has_rolled_back = guest.guest_statistics().is_some_and(|it| it.rollbacks > before.rollbacks);
                let is_as_deep = guest.state().tick == before.confirmed + DEPTH;
                frames.extend((has_rolled_back && is_as_deep).then_some(milliseconds));
                owed -= 1.0;
            }
        }
        if guest.guest_statistics().is_none_or(|it| it.divergences > 0) {
            return Err(format!("the guest did not keep in step: {:?}", guest.guest_statistics()).into());
        }
        host.check()?;
    }
    if frames.len() < 50 {
        return Err(format!("only {} rollbacks were of {DEPTH} ticks", frames.len()).into());
    }
    print("online_tick", median_of(ticks));
    print("online_rollback", median_of(frames));
    Ok(())
}

/// The bytes a second that one of three guests sends and receives, with their headers, on a bad line.
fn traffic(name: &str, agents: usize, input: impl Fn(usize) -> Input) -> BenchResult {
    const FRAMES: usize = 600;
    let (mut host, line) = (host(agents)?, Line { delay: 0.15, jitter: 0.03, loss: 0.05 });
    let mut guests = [guest(&host, line, 0.0)?, guest(&host, line, 0.0)?, guest(&host, line, 0.0)?];
    let mut totals = Vec::new();
    for _ in 0..2 {
        for frame in 0..FRAMES {
            for (game, offset) in guests.iter_mut().chain([&mut host.game]).zip(0..) {
                game.exchange(DT);
                game.tick(input(frame + 3 * offset));
            }
        }
        totals.push(guests[0].guest_statistics().ok_or("the guest did not join")?.traffic.iter().sum::<u64>());
    }
    print(name, (totals[1] - totals[0]) as f64 / (FRAMES as f64 * DT));
    host.check()
}

/// With 10 and 100 rooms of four players, who send as real ones do: the relay's peak memory in MB, and its percent of
/// one core. It reads both from Linux's `/proc`.
fn relay() -> BenchResult {
    for rooms in [10, 100].into_iter().filter(|_| cfg!(target_os = "linux")) {
        let mut command = Command::new(std::env::current_exe()?);
        let mut relay = command.args(["relay", "127.0.0.1:0"]).stderr(Stdio::piped()).spawn()?;
        let mut said = BufReader::new(relay.stderr.take().ok_or("the relay says nothing")?);
        let mut line = String::new();
        let measured = said.read_line(&mut line).map_err(Into::into).and_then(|_| load(&line, relay.id(), rooms));
        relay.kill().and_then(|()| relay.wait())?;
        measured?;
    }
    Ok(())
}

fn load(greeting: &str, process: u32, rooms: u8) -> BenchResult {
    const ROUNDS: u32 = 200;
    let connect = || {
        let socket = UdpSocket::bind("127.0.0.1:0")?;
        socket.connect(greeting.trim().trim_start_matches("relaying on "))?;
        socket.set_nonblocking(true).map(|()| socket)
    };
    let sockets = (0..rooms).map(|_| Ok([connect()?, connect()?, connect()?, connect()?]));
    let sockets = sockets.collect::<std::io::Result<Vec<_>>>()?;
    let number_in = |file: &str, label: &str| -> Result<f64, Box<dyn Error>> {
        let text = fs::read_to_string(format!("/proc/{process}/{file}"))?;
        Ok(text.split_once(label).and_then(|it| it.1.split_whitespace().next()).ok_or("no such figure")?.parse()?)
    };
    let (start, busy, body) = (Instant::now(), number_in("schedstat", "")?, Body::Sealed { nonce: 1, bytes: &[0; 80] });
    let mut arrived = 0;
    for round in 0..ROUNDS {
        for (room, [host, guests @ ..]) in (0..).zip(&sockets) {
            (round % 40 == 0).then(|| host.send(&Datagram::Open([room; 3]).to_bytes())).transpose()?;
            for (link, guest) in (0..).zip(guests) {
                guest.send(&Datagram::ToHost([room; 3], [link; 6], body).to_bytes())?;
                host.send(&Datagram::ToGuest([link; 6], body).to_bytes())?;
            }
            arrived += guests
                .iter()
                .chain([host])
                .map(|it| std::iter::from_fn(|| it.recv(&mut [0; 200]).ok()).count())
                .sum::<usize>();
            let due = Duration::from_millis(25).mul_f64(f64::from(round) + f64::from(room + 1) / f64::from(rooms));
            std::thread::sleep(due.saturating_sub(start.elapsed()));
        }
    }
    if arrived < usize::from(rooms) * ROUNDS as usize * 5 {
        return Err("the relay lost too much".into());
    }
    print(
        &format!("relay_{rooms}_percent"),
        (number_in("schedstat", "")? - busy) / start.elapsed().as_nanos() as f64 * 100.0,
    );
    print(&format!("relay_{rooms}_megabytes"), number_in("status", "VmHWM:")? / 1024.0);
    Ok(())
}
