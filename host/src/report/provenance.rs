//! Where a model came from.

use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use crate::fit::{Options, Tolerance};
use crate::read::Source;

/// Where a model came from, for its [`History`](super::History).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    data_file: String,
    data_crc32: Option<u32>,
    command: String,
    version: String,
    pub(super) tolerance: Option<Tolerance>,
}

impl Provenance {
    /// That of a model which `command` trained on `data`, with these `options`, in this release.
    /// The file is read again for its checksum.
    pub fn new(data: &Source, command: String, options: &Options) -> Self {
        Self {
            data_file: data.file_name(),
            data_crc32: data.checksum(),
            command,
            version: env!("CARGO_PKG_VERSION").into(),
            tolerance: options.max_error,
        }
    }

    /// Terms and their descriptions, for a list.
    pub(super) fn markup(&self) -> Markup {
        html! {
            dt { "Trained on" }
            dd {
                (self.data_file)
                @if let Some(checksum) = self.data_crc32 { ", with CRC-32 " code { (format!("{checksum:08x}")) } }
            }
            dt { "Command" } dd { code { (self.command) } ", in version " (self.version) }
        }
    }
}
