//! The library's settings, and how its messages name them.

use smolfit::{Bytes, Method, ModelKind, Notice, Options, Scope, Setting, SettingsError};
use smolfit_tests::with_flags;

#[test]
fn the_builder_refuses_what_no_data_could_mend() {
    let stray = Options::builder().budget(Bytes(512)).steps(3).build().unwrap_err();
    assert_eq!(
        stray,
        SettingsError::NotApplicable { setting: Setting::Steps, scope: Scope::Budgeted }
    );

    let zero = Options::builder().max_error(smolfit::Tolerance::Absolute(0.0)).build().unwrap_err();
    assert!(matches!(zero, SettingsError::OutOfRange { setting: Setting::MaxError, .. }));

    let elastic = Options::builder().method(Method::Elastic);
    assert!(elastic.clone().alpha(0.5).build().is_ok());
    assert_eq!(
        elastic.alpha(2.0).build().unwrap_err(),
        SettingsError::Invalid(smolfit_core::Setting::Alpha)
    );
}

#[test]
fn only_the_command_spells_flags() {
    let error = Options::builder().model(ModelKind::Network).ridge_lambda(1.0).build().unwrap_err();
    assert_eq!(with_flags(&error), "--ridge-lambda does not apply to a network; leave it out");
    assert_eq!(error.to_string(), "`ridge_lambda` does not apply to a network; leave it out");

    // A column may have a setting's name.
    let notice = Notice::RowCounters { names: vec!["`inputs`".into()] };
    assert_eq!(
        with_flags(&notice),
        "left out \"`inputs`\": it is a row counter (name it in --inputs to keep it)"
    );
}
