//! Which addresses a user's URL may reach.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use url::{Host, Url};

/// Networks and their prefix lengths, from IANA's registries of special-purpose addresses.
const SPECIAL_V4: [(Ipv4Addr, u32); 15] = [
    (Ipv4Addr::new(0, 0, 0, 0), 8),
    (Ipv4Addr::new(10, 0, 0, 0), 8),
    (Ipv4Addr::new(100, 64, 0, 0), 10),
    (Ipv4Addr::new(127, 0, 0, 0), 8),
    // Public by the registry, but on Azure it is the virtual machine's own host.
    (Ipv4Addr::new(168, 63, 129, 16), 32),
    (Ipv4Addr::new(169, 254, 0, 0), 16),
    (Ipv4Addr::new(172, 16, 0, 0), 12),
    (Ipv4Addr::new(192, 0, 0, 0), 24),
    (Ipv4Addr::new(192, 0, 2, 0), 24),
    (Ipv4Addr::new(192, 88, 99, 0), 24),
    (Ipv4Addr::new(192, 168, 0, 0), 16),
    (Ipv4Addr::new(198, 18, 0, 0), 15),
    (Ipv4Addr::new(198, 51, 100, 0), 24),
    (Ipv4Addr::new(203, 0, 113, 0), 24),
    (Ipv4Addr::new(224, 0, 0, 0), 3),
];
const GLOBAL_V6: (u16, u16, u32) = (0x2000, 0, 3);
/// Teredo and other protocols, documentation, 6to4, and documentation again.
const SPECIAL_V6: [(u16, u16, u32); 4] =
    [(0x2001, 0, 23), (0x2001, 0xdb8, 32), (0x2002, 0, 16), (0x3fff, 0, 20)];
const NAT64_PREFIX: [u16; 6] = [0x64, 0xff9b, 0, 0, 0, 0];

pub fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => !SPECIAL_V4
            .iter()
            .any(|(network, length)| (address.to_bits() ^ network.to_bits()).leading_zeros() >= *length),
        IpAddr::V6(address) if address.segments().starts_with(&NAT64_PREFIX) => {
            let [.., a, b, c, d] = address.octets();
            is_public([a, b, c, d].into())
        }
        IpAddr::V6(address) => {
            let is_in = |(first, second, length)| {
                let network = Ipv6Addr::new(first, second, 0, 0, 0, 0, 0, 0);
                (address.to_bits() ^ network.to_bits()).leading_zeros() >= length
            };
            is_in(GLOBAL_V6) && !SPECIAL_V6.into_iter().any(is_in)
        }
    }
}

/// The hosts and ports that the operator has opened although they are not public.
#[derive(Clone, Default)]
pub struct AllowList(Vec<(Host, u16)>);

impl AllowList {
    /// By the host as the URL names it: another name for the same address is not let in.
    pub fn has(&self, url: &Url) -> bool {
        let named = url.host().map(|host| host.to_owned()).zip(url.port_or_known_default());
        named.is_some_and(|named| self.0.contains(&named))
    }
}

impl FromStr for AllowList {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let entries = list.split(',').map(str::trim).filter(|entry| !entry.is_empty()).map(|entry| {
            let parts = entry.rsplit_once(':');
            parts
                .and_then(|(host, port)| Host::parse(host).ok().zip(port.parse().ok()))
                .ok_or_else(|| format!("`{entry}` must be a host and a port, such as 127.0.0.1:11434"))
        });
        entries.collect::<Result<_, _>>().map(Self)
    }
}
