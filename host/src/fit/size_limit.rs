//! A number of bytes, and what it leaves for a model's body.

use std::str::FromStr;

use smolfit_core::model::{Envelope, Relative};

use super::{Fit, Sections};
use crate::data::Schema;

/// A number of bytes, written as `1024`, `1KiB`, `1.5 kB` or `2MiB`.
///
/// ```
/// use smolfit::Bytes;
///
/// assert_eq!("1.5KiB".parse(), Ok(Bytes(1536)));
/// assert_eq!("2 kB".parse(), Ok(Bytes(2000)));
/// assert!("lots".parse::<Bytes>().is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bytes(pub usize);

impl FromStr for Bytes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = text.trim_end_matches(char::is_alphabetic);
        // A bare K is 1024, as in a linker script.
        let unit = match text[number.len()..].to_lowercase().as_str() {
            "" | "b" | "bytes" => 1.0,
            "k" | "kib" => 1024.0,
            "m" | "mib" => 1024.0 * 1024.0,
            "kb" => 1e3,
            "mb" => 1e6,
            _ => f64::NAN,
        };
        match number.trim().parse::<f64>().map(|number| number * unit) {
            Ok(bytes) if bytes >= 0.0 => Ok(Self(bytes as usize)),
            _ => Err("give a number of bytes, such as 600, 1KiB or 16KiB".into()),
        }
    }
}

/// The most that a whole model file may weigh.
#[derive(Clone, Copy)]
pub(crate) struct SizeLimit<'a> {
    pub bytes: usize,
    pub schema: &'a Schema,
    pub sections: &'a Sections,
}

impl SizeLimit<'_> {
    /// The bytes left for a body that takes these `inputs`, in ascending order. It is a multiple of
    /// 4, and may be negative.
    pub fn body_bytes(&self, inputs: &[usize]) -> isize {
        (self.bytes.min(isize::MAX as usize) & !3) as isize - self.other_bytes(inputs) as isize
    }

    pub fn holds(&self, fit: &Fit) -> bool {
        self.file_bytes(fit) <= self.bytes
    }

    /// The size of the file that `fit` would make.
    pub fn file_bytes(&self, fit: &Fit) -> usize {
        self.other_bytes(&fit.inputs) + fit.body.len()
    }

    /// The bytes of the header, of each column's name and range, and of the sections.
    pub fn other_bytes(&self, inputs: &[usize]) -> usize {
        let (input_labels, output_labels) = self.schema.keep_inputs(inputs).encode();
        let (labels, targets) =
            (input_labels.len() + output_labels.len(), self.schema.target_names().len());
        let sections = self.sections.encode(inputs, &vec![Relative::NONE; targets], None);
        let sections = sections.iter().map(|(_, contents)| size_of::<u32>() + contents.len());
        Envelope::encoded_len(inputs.len(), targets, labels) + sections.sum::<usize>()
    }
}
