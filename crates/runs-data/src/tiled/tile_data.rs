//! Decodes the tiles of a layer or of a chunk.

use std::io::{self, Read};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::read::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;

use crate::grid::{MAX_CELLS, Size};
use crate::node::{Kind, Node};
use crate::problem::{Problem, Result, Span, quote};

const BYTES_PER_TILE: usize = 4;

/// The codes in `data`, which `layer` says how to decode.
pub(super) fn decode(layer: &Node, data: &Node, size: Size) -> Result<Vec<u32>> {
    let codes: Vec<u32> = match (&data.kind, layer.text_of("encoding")) {
        (Kind::Array(codes), _) => codes.iter().map(Node::whole).collect::<Result<_>>()?,
        (_, "base64") => {
            let bytes = unpack(layer, data, size)?;
            bytes.as_chunks().0.iter().map(|&code| u32::from_le_bytes(code)).collect()
        }
        (_, "csv" | "") => {
            let parse = |(span, text): (Span, &str)| {
                text.parse().or_else(|_| Node::string(span, text).whole())
            };
            csv(data).map(parse).collect::<Result<_>>()?
        }
        (_, other) => {
            let message = format!("{} is not an encoding that Tiled has", quote(other));
            return Err(Problem::new(layer.require("encoding")?.span, message));
        }
    };
    size.check_count(codes.len(), start_of(data))?;
    Ok(codes)
}

/// The place of one of the codes, or of their start if they are packed.
pub(super) fn span_of(layer: &Node, data: &Node, at: usize) -> Option<Span> {
    match (&data.kind, layer.text_of("encoding")) {
        (Kind::Array(codes), _) => Some(codes.get(at)?.span),
        (_, "base64") => Some(start_of(data)),
        _ => Some(csv(data).nth(at)?.0),
    }
}

/// A part of the text of `data`. In JSON that text has quotes, and may have escapes.
fn span_within(data: &Node, start: usize, length: usize) -> Span {
    let is_verbatim = data.span.range().len() == data.text().len();
    if is_verbatim { data.span.part(start..start + length) } else { data.span.part(0..1) }
}

fn start_of(data: &Node) -> Span {
    let text = data.text().trim_start();
    span_within(data, data.text().len() - text.len(), text.ceil_char_boundary(1))
}

fn csv(data: &Node) -> impl Iterator<Item = (Span, &str)> {
    let mut end = 0;
    data.text().trim_end().split_terminator(',').map(move |piece| {
        let start = end + piece.len() - piece.trim_start().len();
        end += piece.len() + 1;
        (span_within(data, start, piece.trim().len()), piece.trim())
    })
}

fn unpack(layer: &Node, data: &Node, size: Size) -> Result<Vec<u8>> {
    let error = |message: String| Problem::new(start_of(data), message);
    let text: String = data.text().split_whitespace().collect();
    let packed = STANDARD.decode(text).map_err(|why| {
        error(format!("these tiles are not base64: {}", why.to_string().trim_end_matches('.')))
    })?;
    let (compression, wanted) = (layer.text_of("compression"), size.cells() * BYTES_PER_TILE);
    // Reading stops one byte past the layer's size, however much more there is.
    let inflate = |decoder: &mut dyn Read| {
        let mut bytes = Vec::new();
        decoder.take(wanted as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    let bytes = match compression {
        "" => Ok(packed),
        "zlib" => inflate(&mut ZlibDecoder::new(&*packed)),
        "gzip" => inflate(&mut GzDecoder::new(&*packed)),
        "zstd" => {
            let window = (MAX_CELLS * BYTES_PER_TILE) as u64;
            let decoder = StreamingDecoder::new_with_max_window_size(&*packed, window);
            decoder.map_err(io::Error::other).and_then(|mut it| inflate(&mut it))
        }
        other => {
            let message = format!("{} is not a compression that Tiled has", quote(other));
            return Err(Problem::new(layer.require("compression")?.span, message));
        }
    };
    let bytes = bytes.map_err(|why| error(format!("these tiles are not {compression}: {why}")))?;
    if bytes.len() > wanted {
        let Size { width, height } = size;
        return Err(error(format!("this holds more tiles than {width} by {height}")));
    }
    Ok(bytes)
}
