//! Who may load the page and open its socket.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};

use super::lift;
use crate::support::page::Page;

const UPGRADE: &str = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
                       Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";

#[test]
fn only_its_own_page_gets_in() {
    let project = lift();
    let page = Page::play(&project, &[]);
    let [_, _, address, secret, _] = page.url.split('/').collect::<Vec<_>>()[..] else { panic!() };
    assert!(address.starts_with("127.0.0.1:") && secret.len() == 32);
    let (home, socket) = (format!("/{secret}/"), format!("/{secret}/socket"));
    let from = |origin: &str| format!("{UPGRADE}Origin: {origin}\r\n");
    let own = from(&format!("http://{address}"));
    let cases = [
        (&*home, address, "", "200"),
        (&home, "localhost:9000", "", "200"),
        (&socket, address, &own, "101"),
        (&format!("{home}gone.js"), address, "", "404"),
        ("/", address, "", "403"),
        (&format!("/{}/", &secret[1..]), address, "", "403"),
        ("/0/socket", address, &own, "403"),
        (&home, "game.example", "", "403"),
        (&home, "127.0.0.1.example", "", "403"),
        (&socket, address, UPGRADE, "403"),
        (&socket, address, &from("null"), "403"),
        (&socket, address, &from("http://game.example"), "403"),
        (&socket, address, &from("http://127.0.0.1"), "403"),
    ];
    for (path, host, headers, status) in cases {
        let request = format!("GET {path} HTTP/1.1\r\nHost: {host}\r\n{headers}\r\n");
        let mut stream = TcpStream::connect(address).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let answer = BufReader::new(stream).lines().next().unwrap().unwrap();
        assert_eq!(answer.split(' ').nth(1), Some(status), "{request}");
    }
}

#[test]
fn a_start_that_cannot_work_is_refused() {
    let project = lift();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    let cases: [(&[&str], &str); 5] = [
        (&["--port", &port], "cannot listen on port"),
        (&["gone"], "gone"),
        (&["--load", "game.runs"], "it is not a save"),
        (&["--replay", "gone"], "cannot replay `gone`"),
        (&["--save", "gone/save.json"], "its folder does not exist"),
    ];
    for (args, reason) in cases {
        project.run(&[&["play", "--no-open"], args].concat()).refused(2, reason);
    }
}

#[test]
fn a_giant_request_is_refused_unread_and_the_game_goes_on() {
    let project = lift();
    let mut page = Page::paused(&project, &[]);
    page.step(2);
    let answer = page.send_header_only(1 << 40);
    assert!(answer["refused"].as_str().unwrap().contains("too long"), "{answer}");
    let mut page = page.reopen();
    page.step(1);
    assert_eq!(page.value("age"), "3");
}
