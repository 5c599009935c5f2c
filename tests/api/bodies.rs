//! Bodies that are encoded, broken, too large or too slow.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};

use excerpta_harness::{Client, Plugin};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::{SERVER, numbered, quote, reader};

const LIMIT: usize = 64 << 20;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn one_item() -> Vec<u8> {
    json!({"items": [quote("a")]}).to_string().into()
}

/// One item, with an unknown field that makes the body this long.
pub fn padded_to(length: usize) -> Vec<u8> {
    let (start, end) = (br#"{"items":[{"externalId":"a","quote":"q","padding":""#, br#""}]}"#);
    [&start[..], &vec![b'x'; length - start.len() - end.len()], end].concat()
}

/// Starts a replace of `book` that announces `length` bytes, and sends the first of them.
pub fn start_upload(address: &str, plugin: &Plugin, length: usize, first_bytes: &[u8]) -> TcpStream {
    start_request(address, "PUT /v1/sources/book", plugin, &format!("Content-Length: {length}"), first_bytes)
}

/// Sends a request's head, waits until the server has let it in, and gives what sends the body.
pub fn hold_back(
    request: &str,
    caller: &Client,
    header: &str,
    body: &Value,
) -> impl FnOnce() -> String + use<> {
    let body = body.to_string();
    let headers = format!("Expect: 100-continue\r\nContent-Length: {}\r\n{header}", body.len());
    let mut stream = start_request(&SERVER.address, request, caller, headers.trim_end(), b"");
    let mut go_ahead = *b"HTTP/1.1 100 Continue\r\n\r\n";
    stream.read_exact(&mut go_ahead).unwrap();
    assert!(go_ahead.starts_with(b"HTTP/1.1 100"));
    move || {
        stream.write_all(body.as_bytes()).unwrap();
        answer_on(stream)
    }
}

fn start_request(
    address: &str,
    request: &str,
    caller: &Client,
    headers: &str,
    first_bytes: &[u8],
) -> TcpStream {
    let mut stream = TcpStream::connect(address).unwrap();
    let token = caller.token();
    let head = format!(
        "{request} HTTP/1.1\r\nHost: test\r\nConnection: close\r\nAuthorization: Bearer {token}\r\n{headers}\r\n\r\n"
    );
    stream.write_all(&[head.as_bytes(), first_bytes].concat()).unwrap();
    stream
}

pub fn answer_on(mut stream: TcpStream) -> String {
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

#[test]
fn a_body_may_be_gzipped_chunked_or_start_with_a_byte_order_mark() {
    let reader = reader();
    let put = || reader.call("PUT", "/v1/sources/book");
    let marked = |count| format!("\u{feff}{}", json!({"items": numbered(count, "words")})).into_bytes();

    assert_eq!(put().bytes(marked(1)).counts(), [1, 0, 0, 0]);
    assert_eq!(put().header("Content-Encoding", "GZIP").bytes(gzip(&marked(2))).counts(), [1, 0, 0, 0]);
    assert_eq!(put().header("Content-Encoding", "gzip").bytes(gzip(&marked(9000))).counts(), [8998, 0, 0, 0]);
    assert_eq!(put().chunked(&marked(9001)).counts(), [1, 0, 0, 0]);

    let label = gzip("\u{feff}{\"label\":\"Reader\"}".as_bytes());
    reader.call("PUT", "/v1/provider").header("Content-Encoding", "gzip").bytes(label).ok();
}

#[test]
fn a_body_that_is_not_json_says_why() {
    let reader = reader();
    let whole = one_item();
    let cases: [(&[u8], &str); 7] = [
        (b"{\"items\":[{\"externalId\":\"a\",\"quote\":\"q\",\"raw\nbreak\":1}]}", "not JSON"),
        (b"", "not JSON"),
        (&whole[..whole.len() - 2], "not JSON"),
        (&[&whole[..], b"x"].concat(), "not JSON"),
        (br#"{"items":[1,"#, "not JSON"),
        (b"{\"items\":[{\"externalId\":\"a\",\"quote\":\"raw\nbreak\"}]}", "not JSON"),
        (b"{\"items\":[{\"externalId\":\"a\",\"quote\":\"caf\xe9\"}]}", "not UTF-8"),
    ];
    for (body, cause) in cases {
        for path in ["/v1/sources/book", "/v1/provider"] {
            assert!(reader.call("PUT", path).bytes(body).problem(400, "malformed_body").contains(cause));
        }
    }

    let encoded = |encoding, body: &[u8]| {
        reader.call("PUT", "/v1/sources/book").header("Content-Encoding", encoding).bytes(body)
    };
    let zipped = gzip(&whole);
    assert!(encoded("gzip", &whole).problem(400, "malformed_body").contains("gzip"));
    encoded("gzip", &zipped[..zipped.len() - 4]).problem(400, "malformed_body");
    encoded("br", &whole).problem(415, "unsupported_encoding");
    assert!(reader.sources().is_empty());
}

#[test]
fn a_batch_holds_sixty_four_mebibytes_however_it_is_sent() {
    let reader = reader();
    let put = || reader.call("PUT", "/v1/sources/book");
    let oversized = padded_to(LIMIT + 1);
    put().bytes(&oversized).problem(413, "body_too_large");
    put().chunked(&oversized).problem(413, "body_too_large");
    let bomb = gzip(&vec![b' '; 1 << 20]).repeat(4096);
    put().header("Content-Encoding", "gzip").bytes(bomb).problem(413, "body_too_large");
    assert!(reader.sources().is_empty());

    assert_eq!(put().bytes(padded_to(LIMIT)).counts(), [1, 0, 0, 0]);
}

#[test]
fn other_routes_take_only_small_bodies() {
    let large = padded_to((256 << 10) + 1);
    let anyone = SERVER.client();
    let post = || anyone.call("POST", "/v1/sessions");
    post().bytes(&large).problem(413, "body_too_large");
    post().header("Content-Encoding", "gzip").bytes(gzip(&large)).problem(413, "body_too_large");
}

#[test]
fn a_refusal_reaches_a_client_that_is_still_sending() {
    let stranger = SERVER.client().with_token("forged");
    for _ in 0..2 {
        stranger.call("PUT", "/v1/sources/book").bytes(padded_to(20 << 20)).problem(401, "token_invalid");
    }
}

#[test]
fn a_client_that_hangs_up_writes_nothing() {
    let reader = reader();
    let stream = start_upload(&SERVER.address, &reader, one_item().len() + 1, &one_item());
    stream.shutdown(Shutdown::Write).unwrap();

    assert!(!answer_on(stream).contains("200 OK"));
    assert!(reader.sources().is_empty());
}

#[test]
fn clients_that_stall_are_dropped_and_hold_nobody_up() {
    let (node, plugin) = (SERVER.second_node(), reader());
    let plugin = plugin.at(&node.address);
    plugin.replace("long", numbered(600, &"x".repeat(20_000))).ok();
    let not_reading = start_request(&node.address, "GET /v1/sources/long/items", &plugin, "Accept: */*", b"");
    not_reading.peek(&mut [0]).unwrap();
    // Together they take more than all the memory that waiting bodies may have.
    let half_sent = vec![b' '; 30 << 20];
    let stalled = [(); 3].map(|()| start_upload(&node.address, &plugin, LIMIT, &half_sent));

    assert_eq!(plugin.replace("other", numbered(9000, "words")).counts()[0], 9000);
    let latest = start_upload(&node.address, &plugin, LIMIT, b"{");
    for stream in &stalled {
        stream.set_nonblocking(true).unwrap();
        assert!(stream.peek(&mut [0]).is_err(), "the sync had to wait until this client was dropped");
        stream.set_nonblocking(false).unwrap();
    }
    for answer in stalled.into_iter().chain([latest]).map(answer_on) {
        assert!(answer.starts_with("HTTP/1.1 408") && answer.contains("body_timeout"), "{answer}");
    }
    assert!(!answer_on(not_reading).contains("nextCursor"));
    assert!(plugin.items("book").is_empty());
}

#[test]
fn an_upload_that_is_held_back_does_not_outlive_its_token() {
    let user = SERVER.sign_up();
    let plugin = user.provider("reader");
    let finish = hold_back("PUT /v1/sources/book", &plugin, "", &json!({"items": [quote("a")]}));
    user.delete(&format!("/v1/installations/reader/tokens/{}", plugin.token_id)).ok();
    // A token's check holds for one second.
    std::thread::sleep(std::time::Duration::from_millis(1100));

    assert!(finish().starts_with("HTTP/1.1 401"));
    assert!(user.new_token("reader").sources().is_empty());
}
