//! Which flags go with a kernel model, and what they leave open.

use super::ridge::MOST_LOW_RANK_CENTRES;
use super::select;
use crate::error::{Error, Result};
use crate::fit::{Choice, KernelKind, LambdaRule, Method, Options, flag_value};

pub(super) fn check(options: &Options) -> Result<()> {
    let (method, kernel) =
        (options.method.unwrap_or(Method::Ridge), options.kernel.unwrap_or(KernelKind::Gaussian));
    let usage = |message: &str| Err(Error::Usage(message.into()));
    let of_method: &[&str] = match method {
        Method::Ridge if is_convex(options) => &["lambda", "loss", "validation"],
        Method::Ridge => &["lambda", "centres"],
        Method::Gradient | Method::Sign | Method::Coordinate => &["steps", "step-size", "momentum"],
        Method::Elastic => &["steps", "step-size", "momentum", "alpha"],
        Method::Flow => &["time"],
        Method::Shrinking => &["step-size", "speed", "floor"],
        Method::L1 | Method::Linf => &["lambda"],
        Method::ElasticFlow => return usage("--method elastic-flow is for --model linear"),
    };
    let of_kernel: &[&str] = match (kernel, method) {
        (KernelKind::Linear | KernelKind::Polynomial, Method::Shrinking) => {
            return usage("--method shrinking needs a kernel that has a bandwidth");
        }
        (KernelKind::Linear, _) | (_, Method::Shrinking) => &[],
        (KernelKind::Polynomial, _) => &["degree", "offset"],
        _ => &["bandwidth"],
    };
    let named = options
        .kernel
        .map(|kernel| format!(" and --kernel {}", flag_value(&kernel)))
        .unwrap_or_default();
    let fit = format!("a kernel model with --method {}{named}", flag_value(&method));
    options
        .allow_only(&[&["method", "kernel", "no-scaling"], of_method, of_kernel].concat(), &fit)?;
    match (options.lambda, options.centres) {
        (Some(Choice::Rule(rule)), _) if method != Method::Ridge && rule != LambdaRule::Cv => {
            usage(&format!("--lambda {} is for ridge; give a number, or cv", flag_value(&rule)))
        }
        (Some(Choice::Value(lambda)), _) if !(lambda >= 0.0 && lambda.is_finite()) => {
            usage("--lambda must be finite and not negative")
        }
        (_, Some(centres)) if !(1..=MOST_LOW_RANK_CENTRES).contains(&centres) => {
            usage(&format!("--centres must be from 1 to {MOST_LOW_RANK_CENTRES}"))
        }
        _ => Ok(()),
    }
}

pub(super) fn is_convex(options: &Options) -> bool {
    options.lambda == Some(Choice::Rule(LambdaRule::Convex))
}

/// Whether the kernel has one bandwidth for the whole fit.
pub(super) fn has_bandwidth(options: &Options) -> bool {
    options.kernel.is_none_or(|kind| select::radial(kind).is_some())
        && options.method != Some(Method::Shrinking)
}

/// Whether the kernel's geometry is to be learned from the rows.
pub(super) fn learns(options: &Options) -> bool {
    has_bandwidth(options) && options.bandwidth.is_none() && !options.no_scaling
}
