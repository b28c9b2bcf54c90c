//! One self-contained HTML page on a model and how it does on labelled rows.
//!
//! ```
//! use smolfit::report::Report;
//! use smolfit::table::{self, Rows, Selection, Source, Wanted};
//! use smolfit::{Options, train};
//!
//! let lines = (0..40).map(|step| format!("{step},{}\n", step * step));
//! let file = Source::from_bytes("data.csv", "volts,celsius\n".to_owned() + &lines.collect::<String>());
//! let model = train(&table::read(&file, &Selection::default())?, &Options::default())?.model;
//!
//! let mut rows = Rows::open(&file, model.schema(), Wanted::InputsAndTargets, &[])?;
//! let report = Report { model: &model, model_name: "m.smol", data_name: "data.csv", history: None };
//! assert!(report.html(&mut rows)?.contains("Predicted against measured"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod acceptance;
mod accuracy;
mod chart;
mod curve;
mod device;
mod history;
mod influence;
mod page;
mod provenance;
mod structure;
mod survey;

pub use history::History;
use maud::{DOCTYPE, PreEscaped, html};

pub use provenance::Provenance;

use self::survey::Survey;
use crate::error::Result;
use crate::fit::Tolerance;
use crate::model::Model;
use crate::read::Rows;

/// What a report is about.
#[derive(Clone, Copy, Debug)]
pub struct Report<'a> {
    /// The model.
    pub model: &'a Model,
    /// What to call it.
    pub model_name: &'a str,
    /// What to call the rows.
    pub data_name: &'a str,
    /// What training passed through. It is left out if it is that of another model.
    pub history: Option<&'a History>,
}

impl Report<'_> {
    /// Reads `rows`, which must have been opened with their targets, in constant memory.
    pub fn html(&self, rows: &mut Rows) -> Result<String> {
        self.html_against(rows, None)
    }

    /// As [`html`](Self::html), and says whether the rows are within a `tolerance`. With none, it is
    /// the one that the model was trained for, if the history has that.
    pub fn html_against(&self, rows: &mut Rows, tolerance: Option<Tolerance>) -> Result<String> {
        let Self { model, model_name, data_name, history } = *self;
        let history = history.filter(|history| history.belongs_to(model));
        let provenance = history.and_then(|history| history.provenance.as_ref());
        let survey = Survey::new(model, rows, tolerance.or_else(|| provenance?.tolerance))?;
        let evaluation = &survey.evaluation;
        let sections = [
            curve::section(&survey),
            accuracy::section(&survey),
            influence::section(&survey),
            structure::section(&survey),
            device::section(model),
            history.map(|history| history.section(&survey)).unwrap_or_default(),
        ];
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                    title { (model_name) " on " (data_name) }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body {
                    h1 { (model_name) " on " (data_name) }
                    dl {
                        @if let Some(acceptance) = &survey.acceptance { dt { "Tolerance" } dd { (acceptance.markup()) } }
                        dt { "Model" } dd { (model.structure()) }
                        dt { "Size" } dd { (page::grouped(model.bytes().len())) " bytes" }
                        dt { "Checksum" } dd { code { (format!("{:08x}", model.core().checksum())) } }
                        @if let Some(provenance) = provenance { (provenance.markup()) }
                        dt { "Rows" }
                        dd {
                            (page::grouped(evaluation.rows)) " scored, of which "
                            (page::grouped(evaluation.out_of_range)) " are out of the training range"
                            @if evaluation.incomplete > 0 {
                                "; " (page::grouped(evaluation.incomplete)) " left out for a missing value"
                            }
                        }
                    }
                    @for section in sections { (section) }
                    footer { "Written by smolfit " (env!("CARGO_PKG_VERSION")) ". Every prediction here has the bits that firmware computes." }
                }
            }
        };
        Ok(page.into_string())
    }
}
