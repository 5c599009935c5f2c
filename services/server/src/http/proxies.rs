//! The proxies that the operator has named. Only they are believed about who their client is, and only they may
//! speak plain HTTP from another machine.

use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;
use std::sync::Arc;

use axum::extract::ConnectInfo;
use axum::http::HeaderMap;
use axum::http::request::Parts;
use excerpta_foundation::error::Kind;
use excerpta_foundation::{Error, Result};
use ipnet::IpNet;

#[derive(Clone, Default)]
pub struct Proxies(Arc<[IpNet]>);

impl FromStr for Proxies {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let network = |entry: &str| {
            let network = entry.parse().or_else(|_| entry.parse::<IpAddr>().map(IpNet::from));
            network.map_err(|_| {
                format!("`{entry}` is not an address or a network, such as 127.0.0.1 or 10.0.0.0/24")
            })
        };
        list.split(',')
            .map(str::trim)
            .filter(|entry| !entry.is_empty())
            .map(network)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

impl Proxies {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Gives the client's address, and makes it the one that handlers see.
    pub fn identify_client(&self, request: &mut Parts, is_encrypted: bool) -> Result<IpAddr> {
        let peer = request.extensions.get_mut::<ConnectInfo<SocketAddr>>().expect("the listener sets it");
        let address = peer.ip().to_canonical();
        if !is_encrypted && !address.is_loopback() && !self.has(address) {
            let detail =
                "This listener speaks plain HTTP, and only to the proxies in EXCERPTA_TRUSTED_PROXIES.";
            return Err(Error::new(Kind::Forbidden, "https_required", detail));
        }
        let client = self.client_behind(address, &request.headers);
        peer.0.set_ip(client);
        Ok(client)
    }

    fn has(&self, address: IpAddr) -> bool {
        self.0.iter().any(|network| network.contains(&address))
    }

    /// Each proxy appends whom it heard from, so all that stands before the first stranger is that stranger's word.
    fn client_behind(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lines = headers.get_all("x-forwarded-for").into_iter().rev();
        let mut hops =
            lines.flat_map(|line| line.as_bytes().rsplit(|byte| *byte == b',')).map_while(address_in);
        let mut client = peer;
        while self.has(client)
            && let Some(hop) = hops.next()
        {
            client = hop.to_canonical();
        }
        client
    }
}

fn address_in(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    hop.parse().or_else(|_| hop.parse().map(|with_port: SocketAddr| with_port.ip())).ok()
}
