//! A WebSocket to a relay, which `window/web/bridge.js` keeps.

use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4};

unsafe extern "C" {
    /// Gives 0 for what is no address.
    fn page_socket_open(address: *const u8, length: usize) -> u32;
    fn page_socket_send(socket: u32, bytes: *const u8, length: usize);
    /// Gives -1 when nothing more has come.
    fn page_socket_receive(socket: u32, buffer: *mut u8, length: usize) -> i32;
    safe fn page_socket_close(socket: u32);
}

/// Stands for the relay, which is the only peer.
const RELAY: SocketAddr = SocketAddr::V4(SocketAddrV4::new(Ipv4Addr::LOCALHOST, super::DEFAULT_PORT));

pub(super) struct Transport(u32);

impl Transport {
    pub(super) fn open(own: Option<SocketAddr>, peer: Option<&str>) -> Result<(Self, Option<SocketAddr>), String> {
        let text = peer.filter(|_| own.is_none()).ok_or("a browser plays only through a relay")?.trim();
        let has_port = text.contains('/') || text.rsplit_once(':').is_some_and(|it| it.1.parse::<u16>().is_ok());
        let address = if has_port { text.to_owned() } else { format!("{text}:{}", super::DEFAULT_PORT) };
        // SAFETY: it reads that many bytes.
        match unsafe { page_socket_open(address.as_ptr(), address.len()) } {
            0 => Err(format!("the browser will not connect to \"{text}\"; an https page needs a wss:// relay")),
            socket => Ok((Transport(socket), Some(RELAY))),
        }
    }

    pub(super) fn address(&self) -> Option<SocketAddr> {
        None
    }

    pub(super) fn send(&mut self, _: SocketAddr, bytes: &[u8]) {
        // SAFETY: it reads that many bytes.
        unsafe { page_socket_send(self.0, bytes.as_ptr(), bytes.len()) }
    }

    pub(super) fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        // SAFETY: it writes no more than that many bytes.
        let length = unsafe { page_socket_receive(self.0, buffer.as_mut_ptr(), buffer.len()) };
        Some((usize::try_from(length).ok()?, RELAY))
    }
}

impl Drop for Transport {
    fn drop(&mut self) {
        page_socket_close(self.0);
    }
}
