//! Which columns the user asked for.

use crate::data::names;
use crate::error::Problem;
use crate::text::quoted;

/// Which columns to use, each by its name or by its number from 1. The default takes the last
/// column as the target and every other usable one as an input.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// The columns to predict.
    pub targets: Vec<String>,
    /// The columns to predict them from.
    pub inputs: Vec<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Values that stand for a missing reading. `none` says that suspicious values are real.
    pub missing: Vec<String>,
    /// Takes no target at all, as an autoencoder does.
    pub no_target: bool,
}

/// A [`Selection`] as positions in one file.
pub(super) struct Roles {
    pub targets: Vec<usize>,
    pub inputs: Vec<usize>,
    /// The columns that may yet become an input or the target.
    pub open: Vec<usize>,
}

impl Selection {
    pub(super) fn wants_default_target(&self) -> bool {
        self.targets.is_empty() && !self.no_target
    }

    pub(super) fn resolve(&self, names: &[String]) -> Result<Roles, Problem> {
        let mut roles = vec![None; names.len()];
        let mut assign = |given: &[String], role: &'static str| {
            let mut positions = Vec::new();
            for name in given {
                let by_number = name.parse().ok().filter(|at| (1..=names.len()).contains(at));
                let position = names::find(names, name)
                    .or_else(|unknown| by_number.map(|at: usize| at - 1).ok_or(unknown))?;
                match roles[position].replace(role) {
                    None => positions.push(position),
                    Some(first) if first == role => {}
                    Some(first) => {
                        return Err(Problem::TwoRoles { name: quoted(name), first, second: role });
                    }
                }
            }
            Ok(positions)
        };
        let targets = assign(&self.targets, "a target")?;
        let inputs = assign(&self.inputs, "an input")?;
        assign(&self.ignore, "one to ignore")?;
        let is_open = inputs.is_empty() || self.wants_default_target();
        let open = (0..names.len()).filter(|&at| is_open && roles[at].is_none()).collect();
        Ok(Roles { targets, inputs, open })
    }
}
