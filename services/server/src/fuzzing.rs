//! This crate's parsers, for `make fuzz`. Each takes any input, and panics only on a fault.

use std::net::SocketAddr;

use axum::extract::ConnectInfo;
use axum::http::Request;

use crate::http::Proxies;

/// A stranger's header is never believed.
pub fn forwarded_for(text: &str) {
    text.parse::<Proxies>().ok();
    let proxies: Proxies = "10.0.0.0/8".parse().expect("it is a network");
    for first in [10, 11] {
        let peer = SocketAddr::from(([first, 0, 0, 1], 1));
        let request = Request::builder().header("x-forwarded-for", text).extension(ConnectInfo(peer));
        if let Ok((mut parts, ())) = request.body(()).map(Request::into_parts) {
            assert!(
                proxies
                    .identify_client(&mut parts, true)
                    .is_ok_and(|client| first == 10 || client == peer.ip())
            );
        }
    }
}
