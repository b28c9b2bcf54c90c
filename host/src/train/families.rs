//! The one list of the families, and which of them may compete.

use super::task::{Task, allows_curve};
use crate::error::{Result, TrainError};
use crate::family::compact::{Compact, Format};
use crate::family::curve::{Curve, Demands};
use crate::family::kernel::KernelSum;
use crate::family::{linear, network, polynomial};
use crate::fit::{Boxed, ModelKind, Precision};

/// The families that the `task` allows. Where nothing can judge them, the first is the one to trust.
pub(super) fn families<'a>(task: &'a Task<'a>) -> Result<Vec<Boxed<'a>>> {
    use ModelKind as M;
    use Precision::{F32, I16};
    let (job, options, inputs) = (task.job, task.job.options, task.rows.inputs.columns());
    let is_sized = options.limits_size() || options.model == Some(M::Compact);
    if !is_sized && !options.leaves_all_open() {
        match options.model.unwrap_or(M::Kernel) {
            M::Kernel => return Ok(vec![Box::new(KernelSum(job))]),
            M::Linear => return Ok(vec![Box::new(linear::LinearFamily::new(job)?)]),
            M::Network => return Ok(vec![network::plain(job)?]),
            M::Additive => return Ok(vec![network::additive(job)?]),
            M::Autoencoder => return Ok(vec![network::autoencoder(job)?]),
            M::Curve | M::Compact | M::Polynomial => {}
        }
    }

    let allows = |model: M, precision| {
        // Under a size limit, `kernel` names its small relatives.
        let is_named = |named| {
            named == model || (named == M::Kernel && matches!(model, M::Compact | M::Polynomial))
        };
        let needs_only_curves =
            task.calibration.is_some() || !task.trends.is_empty() || !task.can_judge();
        options.model.is_none_or(is_named)
            && options.precision.is_none_or(|wanted| wanted == precision)
            && (model == M::Linear
                || !needs_only_curves
                || (model == M::Polynomial && options.model == Some(model)))
    };
    let has_tolerance = options.max_error.is_some();
    let yardsticks = if has_tolerance { &task.tolerance_yardsticks } else { &task.yardsticks };
    let demands = Demands { yardsticks, trends: &task.trends, has_tolerance };
    if options.model == Some(M::Curve) && inputs > Curve::MOST_INPUTS {
        return Err(TrainError::TooManyCurveInputs { most: Curve::MOST_INPUTS }.into());
    }
    // Under a size limit, a pilot may find that few of the inputs matter.
    let takes_curve = allows_curve(options) && (inputs <= Curve::MOST_INPUTS || is_sized);
    let (is_alone, has_integers) = (options.model.is_some(), allows(M::Compact, I16));
    let all: [(bool, Boxed<'a>); _] = [
        (
            !is_sized && allows(M::Kernel, F32) && inputs <= KernelSum::MOST_INPUTS,
            Box::new(KernelSum(job)),
        ),
        (allows(M::Linear, F32), Box::new(linear::BudgetedLinear::new(job.schema))),
        (takes_curve, Box::new(Curve::new(demands, task.calibration.clone()))),
        (is_sized && has_integers, Box::new(Compact::new(Format::Integer, true))),
        (is_sized && allows(M::Compact, F32), Box::new(Compact::new(Format::Float, !has_integers))),
        (
            allows(M::Polynomial, F32),
            Box::new(polynomial::PolynomialFamily {
                always_enters: options.model == Some(M::Polynomial),
            }),
        ),
        (is_sized && allows(M::Network, I16), Box::new(network::WidestNetwork::new(I16, is_alone))),
        // Where a network can win, 16 bits cost it no accuracy and hold twice the weights.
        (
            is_sized && allows(M::Network, F32) && !allows(M::Network, I16),
            Box::new(network::WidestNetwork::new(F32, is_alone)),
        ),
    ];
    Ok(all.into_iter().filter_map(|(enters, family)| enters.then_some(family)).collect())
}
