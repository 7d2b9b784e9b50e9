//! Images and samples: checking that a host can use them, and finding them by their handles.

mod image;
mod sample;

use std::collections::BTreeMap;
use std::sync::Arc;

use runs_analysis::{Code, Diagnostic, Package, asset_handle};
use runs_value::AssetKind;

use crate::{BuildError, MANIFEST_NAME, Snapshot, disk};

/// By the value of each one's handle.
pub type Assets = BTreeMap<String, Asset>;

/// A file that has been checked to be whole, and within the limits.
#[derive(Debug, Clone)]
pub struct Asset {
    /// The BLAKE3 hash of the bytes, in hex.
    pub digest: String,
    pub media_type: &'static str,
    pub bytes: Arc<[u8]>,
}

impl Asset {
    /// The error says what is wrong with the file, and where.
    pub(crate) fn check(kind: AssetKind, bytes: Arc<[u8]>) -> Result<Asset, String> {
        let media_type = match (kind, format_of(&bytes)) {
            _ if bytes.is_empty() => Err("it is empty".into()),
            (AssetKind::Image, Some("PNG")) => image::check_png(&bytes).map(|()| "image/png"),
            (AssetKind::Sample, Some("WAV")) => sample::check_wav(&bytes).map(|()| "audio/wav"),
            (AssetKind::Sample, Some("Ogg")) => sample::check_ogg(&bytes).map(|()| "audio/ogg"),
            (_, format) => {
                let wanted = if kind == AssetKind::Image { "PNG" } else { "WAV or Ogg" };
                Err(match format {
                    Some(format) => format!("despite its name, it is {format}, not {wanted}"),
                    None => format!("despite its name, it is not {wanted}"),
                })
            }
        }?;
        Ok(Asset { digest: blake3::hash(&bytes).to_string(), media_type, bytes })
    }
}

impl PartialEq for Asset {
    fn eq(&self, other: &Asset) -> bool {
        self.digest == other.digest
    }
}

impl Snapshot {
    /// The sound images and samples of a package and of its dependencies. It fails if two packages
    /// with one prefix have different files at one path, since a handle could not tell them apart.
    pub fn assets(&self, package: Package) -> Result<Assets, BuildError> {
        let mut found = BTreeMap::new();
        let packages = self.with_dependencies(package);
        for info in &packages {
            for (path, asset) in self.data.get(&info.package).into_iter().flat_map(|it| it.assets())
            {
                let Some(handle) = asset_handle(&self.db, info.package, path) else { continue };
                let (first, folder) = *found.entry(handle.clone()).or_insert((asset, &info.folder));
                if first != asset {
                    let message = format!(
                        "two packages have different files with the handle `{handle}`: \
                         `{}` and `{}`",
                        folder.join(path).display(),
                        info.folder.join(path).display()
                    );
                    let manifest = disk::file_start(&packages[0].folder.join(MANIFEST_NAME));
                    let diagnostics = vec![Diagnostic {
                        help: Some("fork one of them under another prefix".into()),
                        ..Diagnostic::new(Code::BadManifest, manifest, message)
                    }];
                    return Err(BuildError { message: "assets collide".into(), diagnostics });
                }
            }
        }
        Ok(found.into_iter().map(|(handle, (asset, _))| (handle, asset.clone())).collect())
    }
}

/// What a file is by its first bytes, among the formats that are read or are mistaken for them.
fn format_of(bytes: &[u8]) -> Option<&'static str> {
    const SIGNATURES: [(usize, &[u8], &str); 12] = [
        (0, b"\x89PNG", "PNG"),
        (0, b"RF64", "RF64"),
        (8, b"WAVE", "WAV"),
        (0, b"OggS", "Ogg"),
        (0, b"\xff\xd8\xff", "JPEG"),
        (0, b"GIF8", "GIF"),
        (8, b"WEBP", "WebP"),
        (0, b"ID3", "MP3"),
        (0, b"fLaC", "FLAC"),
        (8, b"AIF", "AIFF"),
        (4, b"ftyp", "MPEG-4"),
        (0, b"version https://git-lfs", "a Git LFS pointer"),
    ];
    let has = |at: usize, signature| bytes.get(at..).is_some_and(|it| it.starts_with(signature));
    SIGNATURES.into_iter().find(|&(at, signature, _)| has(at, signature)).map(|(.., name)| name)
}

fn cut_off(bytes: &[u8]) -> String {
    format!("it is cut off after {} bytes", bytes.len())
}
