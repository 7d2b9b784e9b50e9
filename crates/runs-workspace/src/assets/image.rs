//! Checks a PNG by decoding it, a row at a time.

use std::io::{self, Cursor};

use png::{Decoder, DecodingError};

use super::cut_off;

/// The largest texture that the GPUs of phones take too.
const MAX_SIDE: u32 = 4096;

pub(super) fn check_png(bytes: &[u8]) -> Result<(), String> {
    let mut cursor = Cursor::new(bytes);
    match decode(&mut cursor) {
        Ok(size) if is_within_limit(size) => Ok(()),
        Ok((width, height)) => Err(format!(
            "it is {width} by {height} pixels, and the limit is {MAX_SIDE} by {MAX_SIDE}"
        )),
        Err(DecodingError::IoError(error)) if error.kind() == io::ErrorKind::UnexpectedEof => {
            Err(cut_off(bytes))
        }
        Err(error) => Err(format!("it is damaged before byte {}: {error}", cursor.position())),
    }
}

/// Gives the width and the height. Of an image that is too large, it reads only the header.
fn decode(cursor: &mut Cursor<&[u8]>) -> Result<(u32, u32), DecodingError> {
    let mut decoder = Decoder::new(cursor);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let size = decoder.read_header_info()?.size();
    if is_within_limit(size) {
        let mut reader = decoder.read_info()?;
        while reader.next_row()?.is_some() {}
        reader.finish()?;
    }
    Ok(size)
}

fn is_within_limit((width, height): (u32, u32)) -> bool {
    width.max(height) <= MAX_SIDE
}
