//! The `monitor` role.

pome::protocol! {
    role: "monitor";
    errors {
        NoScreen = "the monitor needs a display driver, and there is none",
    }

    /// Opens the panel, or with zero closes it.
    fn show(is_shown: u8);
}
