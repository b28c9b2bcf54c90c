//! A model as a C header.

use super::column::{Column, columns, identifier, lines, summary};
use crate::model::Model;

/// The source of a header, for C99 or C++, that needs only `smolfit.h`. What it declares starts
/// with `name`, so that one program can hold several models.
pub fn c(model: &Model, name: &str) -> String {
    let [inputs, outputs] = columns(model);
    let core = model.core();
    // The library's own names start with smolfit.
    let name = identifier(name);
    let lower = if name.starts_with("smolfit") { format!("my_{name}") } else { name };
    let upper = lower.to_ascii_uppercase();

    let family = snake_case(core.body().type_name());
    let plain = if core.has_sections() { "" } else { "_plain" };
    let mut loaders = loader("smolfit_predict", &lower, &family, "", plain);
    if core.grids().is_some() {
        loaders += &loader("smolfit_predict_scaled", &lower, &family, "_scaled", plain);
    }
    let (summary, scratch, checksum) = (summary(model), core.scratch_len().max(1), core.checksum());
    let inputs =
        side("inputs. A category is 1 where it applies, and else 0", &upper, "IN", &inputs);
    let outputs = side("outputs", &upper, "OUT", &outputs);
    let word = |&bytes: &[u8; 4]| format!("{:#010x},", u32::from_le_bytes(bytes));
    let line = |words: &[[u8; 4]]| words.iter().map(word).collect::<Vec<_>>().join(" ");
    let words = model.bytes().as_chunks().0.chunks(8).map(line).collect::<Vec<_>>().join("\n    ");
    format!(
        r#"// {summary}

#ifndef {upper}_SMOLFIT_H
#define {upper}_SMOLFIT_H

#include "smolfit.h"

{inputs}
{outputs}
// The numbers of scratch that a prediction needs.
#define {upper}_SCRATCH {scratch}
// The model's identity.
#define {upper}_CHECKSUM {checksum:#010x}u

// The model file, as words so that it is aligned. Each source file that uses it gets a copy.
static const uint32_t {lower}_words[] = {{
    {words}
}};
{loaders}
#endif
"#
    )
}

/// The places of the inputs or of the outputs, and what else firmware must know of them.
fn side(about: &str, prefix: &str, side: &str, columns: &[Column]) -> String {
    let name = |kind: &str, column: &Column| {
        format!("{prefix}_{kind}{side}_{}", column.identifier.to_ascii_uppercase())
    };
    let places =
        lines(columns, |_, column| format!("    {}, // {}", name("", column), column.description));
    let mut text =
        format!("// The places of the {about}.\nenum {{\n{places}    {prefix}_{side}PUTS\n}};\n");
    for column in columns {
        if column.origin != 0.0 {
            text += &format!("#define {} ({:?})\n", name("ORIGIN_", column), column.origin);
        }
        if let Some(bits) = column.fraction_bits {
            text += &format!("#define {} ({bits})\n", name("FRACTION_BITS_", column));
        }
    }
    text
}

fn loader(user: &str, name: &str, family: &str, suffix: &str, plain: &str) -> String {
    format!(
        "
// Verifies the model and opens it for {user}. Only its own family's code is linked.
static inline smolfit_status {name}_load{suffix}(smolfit_model *model) {{
    return smolfit_load_{family}{suffix}{plain}(model, {name}_words, sizeof {name}_words);
}}
"
    )
}

/// `KernelSum` as `kernel_sum`.
fn snake_case(camel: &str) -> String {
    let spaced = camel.chars().flat_map(|c| c.is_uppercase().then_some(' ').into_iter().chain([c]));
    identifier(&spaced.collect::<String>())
}
