//! NIP-19 names, the bech32 strings that people paste: `npub`, `nevent` and `naddr`.

use nostr::nips::nip19::Nip19;

use crate::{
    Coordinate, EventId, FromBech32, Nip19Coordinate, Nip19Event, PublicKey, RELEASE_KIND,
    RelayUrl, ToBech32,
};

pub fn npub(author: &PublicKey) -> String {
    let Ok(text) = author.to_bech32();
    text
}

/// Encodes a release's name. The relays are hints at where to find it.
pub fn nevent(id: EventId, author: Option<PublicKey>, relays: &[RelayUrl]) -> String {
    let name = Nip19Event { event_id: id, author, kind: Some(RELEASE_KIND), relays: hints(relays) };
    name.to_bech32().expect("the hints are few and short")
}

/// Encodes an addressable event's name. Its identifier must be at most 255 bytes long.
pub fn naddr(address: &Coordinate, relays: &[RelayUrl]) -> String {
    let name = Nip19Coordinate::new(address.clone(), hints(relays));
    name.to_bech32().expect("the hints are few and short")
}

/// Reads an `nevent` or a `note`, with or without `nostr:` before it.
pub fn read_nevent(text: &str) -> Result<Nip19Event, String> {
    match Nip19::from_bech32(text.trim().trim_start_matches("nostr:")) {
        Ok(Nip19::Event(Nip19Event { kind: Some(kind), .. })) if kind != RELEASE_KIND => Err(
            format!("it names an event of kind {kind}, and a release is of kind {RELEASE_KIND}"),
        ),
        Ok(Nip19::Event(name)) => Ok(name),
        Ok(Nip19::EventId(id)) => Ok(Nip19Event::new(id)),
        Ok(_) => Err("it is not an `nevent`".into()),
        Err(_) => Err("it is not a whole `nevent`; it may have been cut short or mistyped".into()),
    }
}

/// As many relays as leave a name within the 1,023 characters that bech32 allows.
fn hints(relays: &[RelayUrl]) -> Vec<RelayUrl> {
    relays.iter().filter(|url| url.as_str().len() <= 100).take(3).cloned().collect()
}
