use std::fmt;

/// One measurement, and what to hold it against.
#[derive(Debug)]
pub struct Figure {
    pub name: String,
    pub value: f64,
    pub(super) unit: &'static str,
    pub(super) target: Option<f64>,
    pub(super) sel4: Option<u32>,
    pub(super) detail: String,
}

impl Figure {
    pub const HEADER: &str =
        "                                                       Pome  at most    seL4";

    pub fn new(name: impl Into<String>, value: f64, unit: &'static str) -> Self {
        Self {
            name: name.into(),
            value,
            unit,
            target: None,
            sel4: None,
            detail: String::new(),
        }
    }

    pub fn at_most(self, target: impl Into<f64>) -> Self {
        Self {
            target: Some(target.into()),
            ..self
        }
    }

    pub fn beside_sel4(self, count: u32) -> Self {
        Self {
            sel4: Some(count),
            ..self
        }
    }

    pub fn with_detail(self, detail: String) -> Self {
        Self { detail, ..self }
    }

    pub fn meets_target(&self) -> bool {
        self.target.is_none_or(|target| self.value <= target)
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            name,
            value,
            unit,
            detail,
            ..
        } = self;
        let decimals = if value.abs() < 20.0 { 2 } else { 0 };
        let [target, sel4] = [self.target, self.sel4.map(f64::from)]
            .map(|it| it.map_or(String::new(), |it| it.to_string()));
        let verdict = if self.meets_target() { "" } else { "  MISSED" };
        write!(
            formatter,
            "{name:50} {value:8.decimals$} {target:>8} {sel4:>7}  {unit}{verdict}"
        )?;
        if !detail.is_empty() {
            write!(formatter, "\n    {detail}")?;
        }
        Ok(())
    }
}
