//! What the settings leave open for a kernel model.

use super::select;
use crate::fit::{Method, Options};

/// Whether the kernel has one bandwidth for the whole fit.
pub(super) fn has_bandwidth(options: &Options) -> bool {
    options.kernel.is_none_or(|kind| select::radial(kind).is_some())
        && options.method != Some(Method::Shrinking)
}

/// Whether the kernel's geometry is to be learned from the rows.
pub(super) fn learns(options: &Options) -> bool {
    has_bandwidth(options) && options.bandwidth.is_none() && !options.no_scaling
}
