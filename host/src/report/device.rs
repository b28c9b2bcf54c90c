//! What the model costs on each board.

use maud::{Markup, html};

use super::page::{grouped, table};
use crate::model::{Board, Model};

pub fn section(model: &Model) -> Markup {
    let rows = Board::ALL.into_iter().map(|board| {
        let cost = model.cost(board);
        let figures = [cost.flash_bytes, cost.stack_bytes, cost.instructions_per_prediction];
        [board.to_string()]
            .into_iter()
            .chain(figures.map(|figure| grouped(figure as usize)))
            .collect()
    });
    html! {
        h2 { "On the device" }
        p {
            "Flash holds the model and the code that it needs. All its RAM is stack, and is free again after each prediction. "
            "These are estimates; " code { "smolfit simulate" } " measures them in an emulator."
        }
        (table(&["Board", "Flash (bytes)", "RAM (bytes)", "Instructions per prediction"], rows))
    }
}
