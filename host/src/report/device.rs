pub fn section(_: &crate::Model) -> maud::Markup {
    maud::html! {}
}
