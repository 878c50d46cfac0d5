//! The options of `tallow run` for playing online, and `tallow relay`.

use std::net::SocketAddr;

use clap::Args;

use crate::app::game::{Network, Role};
use crate::app::net::{Code, Line, listening_address};

#[derive(Args, Default)]
#[group(skip)]
#[command(next_help_heading = "Playing online")]
pub(crate) struct Arguments {
    /// Let guests join on this UDP port or address [default: through the game's relay, or on port 24680]
    #[arg(long, value_name = "PORT", value_parser = listening_address, conflicts_with_all = ["join", "replay"])]
    host: Option<Option<SocketAddr>>,
    /// Join the game at a host's or a relay's address [default: the game's relay]
    #[arg(long, value_name = "ADDRESS", requires = "code", conflicts_with_all = ["replay", "record", "load", "scene"])]
    join: Option<Option<String>>,
    /// What guests must know to join [default: a host makes one up, and prints it]
    #[arg(long, value_name = "TEXT")]
    code: Option<Code>,
    /// Host through this `tallow relay`, in place of the game's
    #[arg(long, value_name = "ADDRESS")]
    relay: Option<String>,
    /// Fetch the host's game and mods, where they differ, without asking
    #[arg(long)]
    fetch: bool,
    /// Add this many milliseconds to each round trip
    #[arg(long, value_name = "MS", value_parser = |text: &str| up_to(text, 2000.0))]
    net_delay: Option<f64>,
    /// Make each round trip up to this many milliseconds longer or shorter [default: a fifth of the delay]
    #[arg(long, value_name = "MS", value_parser = |text: &str| up_to(text, 2000.0))]
    net_jitter: Option<f64>,
    /// Lose this share of what is sent and received
    #[arg(long, value_name = "PERCENT", value_parser = |text: &str| up_to(text.trim_end_matches('%'), 100.0))]
    net_loss: Option<f64>,
}

fn up_to(text: &str, most: f64) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|number| (0.0..=most).contains(number));
    number.ok_or_else(|| format!("expected a number from 0 to {most}"))
}

impl Arguments {
    pub(super) fn network(self, in_window: bool) -> Network {
        let Arguments { host, join, code, relay, fetch, net_delay, net_jitter, net_loss } = self;
        let (delay, loss) = (net_delay.unwrap_or(0.0) / 1e3, net_loss.unwrap_or(0.0) / 100.0);
        let line = Line { delay, jitter: net_jitter.map_or(delay / 5.0, |jitter| jitter / 1e3), loss };
        let role = host.map(Role::Host).or(join.map(Role::Guest));
        Network { role, code, relay, fetches: fetch, ends_with_host: !in_window, rollback_share: None, line }
    }
}

#[derive(Args)]
pub(crate) struct RelayArguments {
    /// The port or address to listen on, by UDP and for browsers by TCP
    #[arg(value_name = "PORT", value_parser = listening_address, default_value = "24680")]
    address: SocketAddr,
    /// The most games at once
    #[arg(long, value_name = "N", default_value_t = 1000)]
    rooms: usize,
}

#[cfg(not(target_os = "emscripten"))]
pub(super) fn relay(RelayArguments { address, rooms }: RelayArguments) -> super::CommandResult {
    use std::io::Write;

    let interrupted = super::system::interruption()?;
    let opened = crate::app::net::relay::Relay::open(address, rooms);
    let (mut relay, mut count) = (opened.map_err(|error| format!("cannot listen on {address}: {error}"))?, 0);
    eprintln!("relaying on {}", relay.address()?);
    while !interrupted.load(std::sync::atomic::Ordering::Relaxed) {
        relay.serve(std::time::Duration::from_millis(250))?;
        if std::mem::replace(&mut count, relay.rooms.count()) != count {
            _ = writeln!(std::io::stderr(), "games: {count}");
        }
    }
    Ok(true)
}
