//! The real program as a child process, and a display for it.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

/// Only there so that a broken test ends; nothing is asserted about time.
const PATIENCE: Duration = Duration::from_secs(120);

/// A finished run.
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(mut command: Command) -> Ran {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Ran {
        assert_eq!(self.status, Some(status), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }
}

/// A run in progress, which is killed when this goes.
pub struct Running {
    pub child: Child,
    lines: Receiver<String>,
    /// The lines of stdout and stderr read so far.
    pub seen: Vec<String>,
}

fn forward(stream: impl Read + Send + 'static, lines: Sender<String>) {
    std::thread::spawn(move || {
        BufReader::new(stream).lines().map_while(Result::ok).try_for_each(|line| lines.send(line))
    });
}

impl Running {
    pub fn start(mut command: Command) -> Running {
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (sender, lines) = channel();
        forward(child.stdout.take().unwrap(), sender.clone());
        forward(child.stderr.take().unwrap(), sender);
        Running { child, lines, seen: Vec::new() }
    }

    /// Reads on to the next line that contains `text`, and returns it.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> String {
        let deadline = Instant::now() + PATIENCE;
        while let Some(Ok(line)) =
            deadline.checked_duration_since(Instant::now()).map(|left| self.lines.recv_timeout(left))
        {
            self.seen.push(line.clone());
            if line.contains(text) {
                return line;
            }
        }
        panic!("no line with {text:?}; the last were:\n{}", self.seen[self.seen.len().saturating_sub(30)..].join("\n"));
    }

    /// How many of the lines read so far contain `text`.
    pub fn count(&self, text: &str) -> usize {
        self.seen.iter().filter(|line| line.contains(text)).count()
    }

    /// Reads to the end, and returns the exit status.
    pub fn finish(&mut self) -> Option<i32> {
        self.seen.extend(std::iter::from_fn(|| self.lines.recv_timeout(PATIENCE).ok()));
        self.child.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// An X server of this test's own.
pub struct Display {
    server: Running,
    name: String,
}

impl Display {
    pub fn start() -> Display {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"]);
        let mut server = Running::start(command);
        let number = std::iter::repeat_with(|| server.wait_for("")).find(|line| line.parse::<u32>().is_ok()).unwrap();
        Display { server, name: format!(":{number}") }
    }

    /// For the `DISPLAY` of a program whose window may never show.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Starts a program on this display, and gives its window the keyboard.
    pub fn open(&self, mut command: Command) -> Running {
        command.env("DISPLAY", &self.name);
        let running = Running::start(command);
        self.xdotool(&["search", "--sync", "--onlyvisible", "--class", "tallow", "windowfocus", "--sync"]);
        running
    }

    /// What the screen shows now.
    pub fn screenshot(&self) -> image::RgbImage {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("screen.png");
        self.xdotool(&["exec", "--sync", "import", "-window", "root", path.to_str().unwrap()]);
        image::open(path).unwrap().into_rgb8()
    }

    /// Takes screenshots until one is as wanted.
    #[track_caller]
    pub fn wait_until(&self, what: &str, is_so: impl Fn(&image::RgbImage) -> bool) {
        let deadline = Instant::now() + PATIENCE;
        while !is_so(&self.screenshot()) {
            assert!(Instant::now() < deadline, "the screen never showed {what}");
        }
    }

    /// Sends real key and mouse events, such as `["keydown", "w"]`.
    pub fn xdotool(&self, arguments: &[&str]) {
        let mut command = Command::new("timeout");
        command.args([&PATIENCE.as_secs().to_string(), "xdotool"]).args(arguments).env("DISPLAY", &self.name);
        Ran::of(command).exits(0);
    }
}

impl Drop for Display {
    /// Asked to end, the server takes its socket with it.
    fn drop(&mut self) {
        _ = Command::new("kill").arg(self.server.child.id().to_string()).status();
        _ = self.server.child.wait();
    }
}
