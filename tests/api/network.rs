//! HTTPS, and serving behind a proxy.

use std::fs;
use std::path::Path;
use std::process::Command;

use excerpta_harness::{Launcher, Server, wait_until};
use serde_json::{Value, json};

use crate::program::{complaint, printed};
use crate::{BINARY, numbered};

/// Writes `NAME.pem` and `NAME.key`, for 127.0.0.1.
fn make_certificate(folder: &Path, name: &str) {
    let arguments = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} \
         -addext subjectAltName=IP:127.0.0.1 -out {name}.pem -keyout {name}.key"
    );
    printed(Command::new("openssl").args(arguments.split_whitespace()).current_dir(folder).output().unwrap());
}

fn with_certificate(launcher: &Launcher, chain: &str, key: &str) -> Launcher {
    let folder = launcher.scratch();
    launcher.clone().set("EXCERPTA_TLS_CERT", folder.join(chain)).set("EXCERPTA_TLS_KEY", folder.join(key))
}

/// What curl prints, if it gets an answer from a server with the certificate `trusted`.
fn curl(server: &Server, trusted: &str, path: &str, options: &[&str]) -> Option<String> {
    let mut curl = Command::new("curl");
    curl.args(["--silent", "--noproxy", "*", "--cacert", trusted]).current_dir(server.launcher.scratch());
    let output = curl.args(options).arg(format!("https://{}{path}", server.address)).output().unwrap();
    output.status.success().then(|| printed(output))
}

#[test]
fn https_syncs_over_both_versions_of_http() {
    let launcher = Launcher::with_open_signup(BINARY);
    let token = launcher.serve().sign_up().provider("reader").token().to_owned();
    make_certificate(launcher.scratch(), "site");
    let server = with_certificate(&launcher, "site.pem", "site.key").serve();
    assert!(server.output().contains(&format!("serving at https://{}", server.address)));

    for (option, version) in [("--http2", "2"), ("--http1.1", "1.1")] {
        let body = json!({"items": numbered(20_000, &option.repeat(20))});
        fs::write(launcher.scratch().join("body"), body.to_string()).unwrap();
        let authorization = format!("Authorization: Bearer {token}");
        let options = [
            option,
            "-H",
            &authorization,
            "-T",
            "body",
            "-w",
            "\n%{http_version} %header{strict-transport-security}",
        ];
        let answer = curl(&server, "site.pem", "/v1/sources/book", &options).unwrap();
        let (counts, connection) = answer.split_once('\n').unwrap();
        let counts: Value = counts.parse().unwrap();
        assert_eq!(counts["inserted"].as_u64().unwrap() + counts["updated"].as_u64().unwrap(), 20_000);
        assert_eq!(connection, format!("{version} max-age=31536000"));
    }
    assert!(server.client().call("GET", "/healthz").try_send(()).is_err());
}

#[test]
fn a_renewed_certificate_is_used_without_a_restart_once_both_files_are_there() {
    let launcher = Launcher::new(BINARY);
    let folder = launcher.scratch();
    let install = |from: &str, to: &str| fs::copy(folder.join(from), folder.join(to)).unwrap();
    ["old", "new"].into_iter().for_each(|name| make_certificate(folder, name));
    install("old.pem", "site.pem");
    install("old.key", "site.key");
    let server = with_certificate(&launcher, "site.pem", "site.key").serve();
    let is_trusted = |certificate| curl(&server, certificate, "/readyz", &[]).is_some();

    install("new.pem", "site.pem");
    wait_until("the half is refused", || server.log().contains("old certificate stays").then_some(()));
    assert!(is_trusted("old.pem") && !is_trusted("new.pem"));
    install("new.key", "site.key");
    wait_until("the new certificate is in use", || is_trusted("new.pem").then_some(()));
    assert!(!is_trusted("old.pem"));
}

#[test]
fn settings_that_would_send_tokens_in_clear_or_cannot_work_stop_the_start() {
    let launcher = Launcher::new(BINARY);
    ["one", "other"].into_iter().for_each(|name| make_certificate(launcher.scratch(), name));
    let everywhere = || launcher.clone().set("EXCERPTA_LISTEN", "0.0.0.0:0");
    let cases = [
        (everywhere(), "in clear"),
        (everywhere().set("EXCERPTA_TRUSTED_PROXIES", " , "), "in clear"),
        (everywhere().set("EXCERPTA_PUBLIC_URL", "https://example.com"), "in clear"),
        (launcher.clone().set("EXCERPTA_TRUSTED_PROXIES", "caddy"), "`caddy` is not an address"),
        (launcher.clone().set("EXCERPTA_TLS_CERT", "one.pem"), "needs both"),
        (with_certificate(&launcher, "absent.pem", "one.key"), "cannot read EXCERPTA_TLS_CERT"),
        (with_certificate(&launcher, "one.key", "one.key"), "holds no certificate"),
        (with_certificate(&launcher, "one.pem", "one.pem"), "must hold a private key"),
        (with_certificate(&launcher, "one.pem", "other.key"), "is not the key of"),
    ];
    for (launcher, advice) in cases {
        let said = complaint(launcher.run(&["serve"]));
        assert!(said.contains(advice), "{said}");
    }
    assert!(!launcher.data_folder().exists());
}

#[test]
fn a_forwarded_address_is_believed_only_from_a_named_proxy() {
    let launcher = Launcher::new(BINARY).set("EXCERPTA_ADDRESS_RATE", "1");
    let is_limited = |server: &Server, forwarded: &dyn Fn(usize) -> String| {
        (0..40).any(|index| {
            server.client().with_header("X-Forwarded-For", &forwarded(index)).get("/v1/site").status == 429
        })
    };
    let each_its_own = |index| format!("198.51.100.{index}");
    assert!(is_limited(
        &launcher.clone().set("EXCERPTA_TRUSTED_PROXIES", "192.0.2.1").serve(),
        &each_its_own
    ));

    let server = launcher.set("EXCERPTA_TRUSTED_PROXIES", "127.0.0.1, 192.0.2.0/24").serve();
    assert!(!is_limited(&server, &each_its_own));
    assert!(!is_limited(&server, &|index| format!("198.51.100.{index}:4711, 192.0.2.9")));
    assert!(is_limited(&server, &|index| format!("198.51.100.{index}, 203.0.113.7")));
    assert!(is_limited(&server, &|index| format!("2001:db8::{index}")));
    assert!(is_limited(&server, &|index| format!("198.51.100.{index}, unknown")));
}
