//! The guard on URLs that users supply. Every call here goes to a mock on loopback: other addresses meet
//! only the pure check.

use std::net::TcpListener;
use std::time::Duration;

use excerpta_foundation::outbound::{AllowList, Failure, Limits, Outbound, is_public};
use excerpta_harness::{Launcher, Line, ModelServer};
use serde_json::json;

use crate::generation::generate;
use crate::{BINARY, MODELS, SERVER};

#[test]
fn only_public_addresses_are_public() {
    let special = "0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.0 100.127.255.255 127.0.0.1 127.255.0.1 168.63.129.16 169.254.169.254
        172.16.0.0 172.31.255.255 192.0.0.8 192.0.2.1 192.168.1.1 198.18.0.1 198.19.255.255 198.51.100.1 203.0.113.1
        224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:127.0.0.1 ::ffff:169.254.169.254 64:ff9b::10.0.0.1
        64:ff9b:1::1 100::1 2001::1 2001:db8::1 2002:7f00:1:: 3fff::1 fc00::1 fd00:ec2::254 fe80::1 fec0::1 ff02::1";
    let public = "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 192.169.0.0 198.20.0.0
        223.255.255.255 ::ffff:11.0.0.0 64:ff9b::11.0.0.0 2001:200::1 2400::1 2a00::1";
    for (addresses, expected) in [(special, false), (public, true)] {
        for address in addresses.split_whitespace() {
            assert_eq!(is_public(address.parse().unwrap()), expected, "{address}");
        }
    }
}

#[test]
fn the_operator_allows_a_host_with_one_port() {
    let allowed: AllowList = " Models.internal:80, [::1]:8080,".parse().unwrap();
    let has = |url: &str| allowed.has(&url.parse().unwrap());
    assert!(has("http://models.internal/v1") && has("https://[0::1]:8080"));
    assert!(
        !has("https://models.internal") && !has("http://a.models.internal") && !has("http://127.0.0.1:8080")
    );

    let refused = Launcher::new(BINARY).set("EXCERPTA_OUTBOUND_ALLOW", "localhost").run(&["serve"]);
    assert!(String::from_utf8_lossy(&refused.stderr).contains("must be a host and a port"));
}

#[test]
fn loopback_is_refused_in_every_spelling_when_saved_and_when_called() {
    let (owner, forbidden) = (SERVER.sign_up(), ModelServer::start());
    let model = forbidden.script([Line::says_a_card()]);
    MODELS.script([Line::says_a_card()]).assign_to(&owner);
    for host in
        ["127.0.0.1", "localhost", "LOCALHOST", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "①②⑦.0.0.1"]
    {
        let url = model.base_url.replace("127.0.0.1", host);
        assert_eq!(
            owner.put("/v1/ai/models/chat", json!({"baseUrl": url, "model": "m"})).pointers(),
            ["/baseUrl"],
            "{host}"
        );

        // As if the name had pointed elsewhere when it was saved.
        SERVER.sql(&format!(
            "update model_assignments set base_url = '{url}' where workspace_id = '{}'",
            owner.workspace_id
        ));
        assert!(
            generate(&owner).problem(502, "model_failed").contains("neither public nor allowed"),
            "{host}"
        );
    }
    assert!(model.requests().is_empty());
    for url in [format!("ftp://{}", MODELS.address), format!("http://name:password@{}", MODELS.address)] {
        assert_eq!(
            owner.put("/v1/ai/models/chat", json!({"baseUrl": url, "model": "m"})).pointers(),
            ["/baseUrl"]
        );
    }
}

#[test]
fn no_redirect_is_followed_and_no_endless_answer_read() {
    let (owner, target) = (SERVER.sign_up(), MODELS.script([Line::says_a_card()]));
    let redirect = Line::RedirectsTo(format!("{}/chat/completions", target.base_url));
    MODELS.script([redirect, Line::Says("x".repeat(1 << 20))]).assign_to(&owner);

    assert!(generate(&owner).problem(502, "model_failed").contains("307"));
    assert!(generate(&owner).problem(502, "model_failed").contains("more than 1048576 bytes"));
    assert!(target.requests().is_empty());
}

#[tokio::test]
async fn a_server_that_stalls_is_given_up_on_and_one_that_is_gone_was_never_reached() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap().to_string();
    let (outbound, url) =
        (Outbound::new(address.parse().unwrap()), format!("http://{address}").parse().unwrap());
    let limits = Limits { time: Duration::from_millis(200), answer_bytes: 100 };
    let post = || outbound.post_json(&url, None, String::new(), &limits);

    assert!(matches!(post().await, Err(Failure::TooSlow)));
    drop(silent);
    assert!(matches!(post().await, Err(Failure::Unreachable(_))));
}
