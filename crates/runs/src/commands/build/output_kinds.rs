//! Recognizes the files that `runs build` wrote, so that it overwrites no others.

use std::fs::File;
use std::io::{self, Read};

use memchr::memmem;
use runs_files::Kind;

pub(super) const PROGRAM: Kind = Kind { noun: "program", recognizes: is_program };
pub(super) const LIBRARY: Kind = Kind { noun: "library", recognizes: is_library };
pub(super) const HEADER: Kind = Kind { noun: "C header", recognizes: is_header };

/// ELF, Mach-O and PE.
const EXECUTABLE_STARTS: [&[u8]; 3] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"MZ"];

/// A game's program carries its `GameMetadata`. The `runs` binary has only this much of one.
fn is_program(file: &mut File) -> io::Result<bool> {
    const DESCRIPTION: &[u8] = br#"{"tick":{"types":{"state":"#;
    let bytes = read_if_it_starts(file, &EXECUTABLE_STARTS)?;
    Ok(memmem::find_iter(&bytes, DESCRIPTION).any(|at| {
        let rest = &bytes[at + DESCRIPTION.len()..];
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        digits > 0 && rest[digits..].starts_with(br#","inputs":"#)
    }))
}

/// A game's library is an archive whose one object is `game.o`.
fn is_library(file: &mut File) -> io::Result<bool> {
    let bytes = read_if_it_starts(file, &[b"!<arch>\n"])?;
    let has = |text: &str| memmem::find(&bytes, text.as_bytes()).is_some();
    // Each member's header ends alike. Besides the object there are up to two tables of symbols.
    let members = memmem::find_iter(&bytes, b" `\n").count();
    Ok(members <= 3 && has("game.o") && has("_default_requires"))
}

fn is_header(file: &mut File) -> io::Result<bool> {
    let bytes = read_if_it_starts(file, &[b"/* The RUNS game `"])?;
    Ok(memmem::find(&bytes, b"`runs build` wrote this file").is_some())
}

/// The whole file, or else nothing.
fn read_if_it_starts(file: &mut File, starts: &[&[u8]]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(32).read_to_end(&mut bytes)?;
    if !starts.iter().any(|start| bytes.starts_with(start)) {
        return Ok(Vec::new());
    }
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
