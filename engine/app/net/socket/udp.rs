//! A UDP socket that never waits.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};

pub(super) struct Transport(UdpSocket);

fn resolve(text: &str) -> Result<SocketAddr, String> {
    if text.contains("://") {
        return Err(format!("{text} is an address for a browser; give a host and a port"));
    }
    let found = text.to_socket_addrs().or_else(|_| (text, super::DEFAULT_PORT).to_socket_addrs());
    let found = found.ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.ok_or_else(|| format!("there is no machine at \"{text}\"; an address is a name or a number, and a port"))
}

impl Transport {
    pub(super) fn open(own: Option<SocketAddr>, peer: Option<&str>) -> Result<(Self, Option<SocketAddr>), String> {
        let peer = peer.map(str::trim).map(resolve).transpose()?;
        let any: IpAddr = if peer.is_some_and(|it| it.is_ipv6()) {
            Ipv6Addr::UNSPECIFIED.into()
        } else {
            Ipv4Addr::UNSPECIFIED.into()
        };
        let address = own.unwrap_or((any, 0).into());
        let socket = UdpSocket::bind(address).map_err(|error| format!("cannot listen on {address}: {error}"))?;
        let only = peer.filter(|_| own.is_none()).map_or(Ok(()), |peer| socket.connect(peer));
        only.and(socket.set_nonblocking(true)).map_err(|error| format!("cannot reach the network: {error}"))?;
        Ok((Transport(socket), peer))
    }

    pub(super) fn address(&self) -> Option<SocketAddr> {
        self.0.local_addr().ok()
    }

    /// What cannot be sent is lost, as any datagram may be.
    pub(super) fn send(&mut self, to: SocketAddr, bytes: &[u8]) {
        _ = if self.0.peer_addr().is_ok() { self.0.send(bytes) } else { self.0.send_to(bytes, to) };
    }

    /// An error is of one datagram, such as an earlier one that was refused, and is given as an empty one.
    pub(super) fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        match self.0.recv_from(buffer) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => None,
            received => Some(received.unwrap_or((0, (Ipv4Addr::UNSPECIFIED, 0).into()))),
        }
    }
}
