//! Training on a table of samples.

use core::ffi::c_void;

use smolfit_core::bandwidth::NOMINAL_LAMBDA;
use smolfit_core::descent::{self, Rule};
use smolfit_core::kernel::{self, Kernel};
use smolfit_core::rows::Rows;
use smolfit_core::train::{Problem, Stop, workspace_len};

use crate::pointers::{check, many, many_mut, one, put_bytes};
use crate::status::{Status, attempt};

/// A kernel.
#[repr(u32)]
pub enum Radial {
    /// For very smooth functions.
    SmolfitGaussian,
    /// For rough functions.
    SmolfitLaplace,
    /// Smooth, and the cheapest to evaluate.
    SmolfitCauchy,
    /// For functions with one derivative.
    SmolfitMatern32,
    /// For functions with two derivatives.
    SmolfitMatern52,
}

/// A way to fit. The descents stop early, on every fifth sample.
#[repr(u32)]
#[expect(clippy::enum_variant_names, reason = "C has one namespace")]
pub enum Method {
    /// Kernel ridge regression.
    SmolfitRidge,
    /// Gradient descent.
    SmolfitGradient,
    /// Sign descent, which shrugs off outliers.
    SmolfitSign,
    /// Coordinate descent, which keeps few samples.
    SmolfitCoordinate,
    /// Elastic descent, halfway between gradient and coordinate descent.
    SmolfitElastic,
}

/// How to train. All zeros is Gaussian ridge with the Jacobian bandwidth and a lambda of 0.001.
#[repr(C)]
pub struct Settings {
    /// A smolfit_method.
    pub method: u32,
    /// A smolfit_kernel.
    pub kernel: u32,
    /// In standard deviations of the inputs, or 0 for the Jacobian rule.
    pub bandwidth: f32,
    /// The ridge's strength, or 0 for 0.001.
    pub lambda: f32,
    /// The most steps that a descent tries, or 0 for 1000.
    pub steps: u32,
}

impl Settings {
    // C can put any number in an enum, so these are compared, never cast.
    fn radial(&self) -> Option<kernel::Radial> {
        let known = [
            (Radial::SmolfitGaussian, kernel::Radial::Gaussian),
            (Radial::SmolfitLaplace, kernel::Radial::Laplace),
            (Radial::SmolfitCauchy, kernel::Radial::Cauchy),
            (Radial::SmolfitMatern32, kernel::Radial::Matern32),
            (Radial::SmolfitMatern52, kernel::Radial::Matern52),
        ];
        known.into_iter().find_map(|(code, radial)| (code as u32 == self.kernel).then_some(radial))
    }

    /// The rule of a descent, or none for ridge.
    fn rule(&self) -> Option<Option<Rule<f32>>> {
        let known = [
            (Method::SmolfitRidge, None),
            (Method::SmolfitGradient, Some(Rule::Gradient)),
            (Method::SmolfitSign, Some(Rule::Sign)),
            (Method::SmolfitCoordinate, Some(Rule::Coordinate)),
            (Method::SmolfitElastic, Some(Rule::Elastic { alpha: 0.5 })),
        ];
        known.into_iter().find_map(|(code, rule)| (code as u32 == self.method).then_some(rule))
    }
}

/// Returns the numbers of workspace that smolfit_train needs.
#[unsafe(no_mangle)]
pub extern "C" fn smolfit_train_workspace_len(rows: usize, inputs: usize) -> usize {
    workspace_len(rows, inputs)
}

/// Fits a kernel model to `rows` samples: `samples` holds `inputs` numbers for each, row after row,
/// and `targets` one. It leaves a model file in `workspace`, and points `bytes` and `size` at it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_train(
    settings: *const Settings,
    samples: *const f32,
    targets: *const f32,
    rows: usize,
    inputs: usize,
    workspace: *mut f32,
    workspace_len: usize,
    bytes: *mut *const c_void,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller's promises.
    attempt(|| unsafe {
        check(bytes).and(check(size))?;
        let samples = Rows::new(many(samples, rows.saturating_mul(inputs))?, inputs)?;
        let problem =
            Problem::new(samples, many(targets, rows)?, many_mut(workspace, workspace_len)?)?;
        put_bytes(bytes, size, fit(problem, one(settings)?)?)
    })
}

fn fit<'a>(problem: Problem<'a, f32>, settings: &Settings) -> Result<&'a [u8], Status> {
    let (radial, rule) = settings.radial().zip(settings.rule()).ok_or(Status::SmolfitSetting)?;
    let lambda = if settings.lambda == 0.0 { NOMINAL_LAMBDA } else { settings.lambda };
    let bandwidth = if settings.bandwidth == 0.0 {
        problem.jacobian_bandwidth(lambda)?
    } else {
        settings.bandwidth
    };
    let kernel = Kernel::radial(radial, bandwidth)?;
    let Some(rule) = rule else { return Ok(problem.ridge(kernel, lambda)?) };
    let stop = Stop::Early { limit: if settings.steps == 0 { 1000 } else { settings.steps } };
    Ok(problem.descent(kernel, descent::Settings::new(rule), stop)?.finish()?)
}
