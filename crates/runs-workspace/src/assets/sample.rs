//! Checks that a WAV or Ogg file is whole, and in an encoding that browsers play. The sound itself
//! is not decoded.

use std::io::Cursor;
use std::ops::RangeInclusive;

use ogg::{OggReadError, PacketReader};

use super::cut_off;

/// A host holds a sample decoded, which takes 23 MB for each minute of stereo.
const MAX_MINUTES: u64 = 10;
const SAMPLE_RATES: RangeInclusive<u64> = 3_000..=384_000;
/// Opus counts its positions at this rate, whatever it was made from.
const OPUS_RATE: u64 = 48_000;

/// A WAV file is a header, and then chunks. Each has a name, a length, and a body that is padded to
/// an even length.
pub(super) fn check_wav(bytes: &[u8]) -> Result<(), String> {
    // What a program writes for a length that it does not know yet, as when it writes to a pipe.
    const UNKNOWN_LENGTH: u64 = u32::MAX as u64;
    let (mut at, mut format) = (12, None);
    loop {
        let length = little_endian(bytes, at + 4, 4).ok_or_else(|| cut_off(bytes))?;
        let (name, rest) = (&bytes[at..at + 4], &bytes[at + 8..]);
        let body = match length {
            UNKNOWN_LENGTH if name == b"data" => rest,
            _ => rest.get(..length as usize).ok_or_else(|| cut_off(bytes))?,
        };
        if name == b"data" {
            let format = format.ok_or(format!("it has no format before byte {at}"))?;
            let (rate, frame_bytes) = read_wav_format(format)?;
            return check_length(body.len() as u64 / frame_bytes, rate);
        }
        format = if name == b"fmt " { Some(body) } else { format };
        at += 8 + body.len().next_multiple_of(2);
    }
}

/// The frames in a second, and the bytes in a frame.
fn read_wav_format(chunk: &[u8]) -> Result<(u64, u64), String> {
    const PCM: u64 = 1;
    const FLOAT: u64 = 3;
    const EXTENSIBLE: u64 = 0xfffe;
    let field = |at, size| little_endian(chunk, at, size).ok_or("its format is too short");
    let (channels, rate, bits) = (field(2, 2)?, field(4, 4)?, field(14, 2)?);
    let encoding = if field(0, 2)? == EXTENSIBLE { field(24, 2)? } else { field(0, 2)? };
    match (encoding, bits) {
        _ if channels == 0 => Err("it has no channels".into()),
        (PCM, 8 | 16 | 24 | 32) | (FLOAT, 32) => Ok((rate, channels * bits / 8)),
        _ => Err(format!(
            "not every browser plays its encoding (number {encoding}, of {bits} bits); \
             export it as 16-bit PCM"
        )),
    }
}

/// Each page of an Ogg file has a checksum, and the last says that it is the last.
pub(super) fn check_ogg(bytes: &[u8]) -> Result<(), String> {
    let mut reader = PacketReader::new(Cursor::new(bytes));
    let mut next = || {
        let at = reader.get_ref().position();
        reader.read_packet_expected().map_err(|error| match error {
            OggReadError::ReadError(_) | OggReadError::NoCapturePatternFound => cut_off(bytes),
            error => format!("it is damaged in the page at byte {at}: {error}"),
        })
    };
    let mut packet = next()?;
    let rate = match &packet.data {
        header if header.starts_with(b"\x01vorbis") => little_endian(header, 12, 4),
        header if header.starts_with(b"OpusHead") => Some(OPUS_RATE),
        _ => None,
    };
    let rate = rate.ok_or("it holds neither Vorbis nor Opus")?;
    while !packet.last_in_stream() {
        packet = next()?;
    }
    check_length(packet.absgp_page(), rate)
}

fn check_length(frames: u64, rate: u64) -> Result<(), String> {
    if !SAMPLE_RATES.contains(&rate) {
        let (least, most) = SAMPLE_RATES.into_inner();
        Err(format!("its sample rate is {rate} Hz, and must be from {least} to {most}"))
    } else if frames == 0 {
        Err("it holds no sound".into())
    } else if frames > MAX_MINUTES * 60 * rate {
        let seconds = frames.div_ceil(rate);
        Err(format!("it lasts {seconds} seconds, and the limit is {MAX_MINUTES} minutes"))
    } else {
        Ok(())
    }
}

fn little_endian(bytes: &[u8], at: usize, size: usize) -> Option<u64> {
    let bytes = bytes.get(at..at + size)?;
    Some(bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
}
