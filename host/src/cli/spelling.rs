//! How the library's settings and their values are spelt on the command line.

use std::fmt::Display;
use std::str::FromStr;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use smolfit::Setting;
use strum::{EnumMessage, ParseError, VariantArray};

/// The text of an error or a notice, with each setting as its flag.
pub fn with_flags(message: &dyn Display) -> String {
    smolfit::spell_settings(message, |setting| match setting {
        Setting::Targets => "--target".into(),
        Setting::Groups => "--group".into(),
        Setting::DecimalMark => "--decimal".into(),
        _ => format!("--{}", setting.name().replace('_', "-")),
    })
}

/// Parses one of the library's enums by name. Each variant's documentation is its help.
pub fn named<T>() -> impl TypedValueParser<Value = T>
where
    T: EnumMessage + FromStr<Err = ParseError> + Into<&'static str> + VariantArray,
    T: Copy + Send + Sync,
{
    let values = T::VARIANTS.iter().map(|&variant| {
        let name: &str = variant.into();
        let aliases = variant.get_serializations().iter().filter(|&&alias| alias != name);
        let help = variant.get_documentation().unwrap_or_default().trim_end_matches('.');
        PossibleValue::new(name).aliases(aliases).help(help.replace("each group", "each --group"))
    });
    PossibleValuesParser::new(values).try_map(|name| name.parse())
}
