//! Points, which add up exactly.

use std::fmt;
use std::iter::Sum;

use serde::Deserialize;

const MOST: f64 = 10_000.0;

/// Counted in hundredths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "f64")]
pub struct Points(u64);

impl From<u32> for Points {
    fn from(whole: u32) -> Self {
        Self(u64::from(whole) * 100)
    }
}

impl TryFrom<f64> for Points {
    type Error = String;

    fn try_from(points: f64) -> Result<Self, String> {
        let hundredths = (points * 100.0).round();
        match (0.0..=MOST).contains(&points) && hundredths / 100.0 == points {
            true => Ok(Self(hundredths as u64)),
            false => Err(format!(
                "points are from 0 to {MOST}, with at most two decimals, unlike {points}"
            )),
        }
    }
}

impl Sum for Points {
    fn sum<Parts: Iterator<Item = Self>>(parts: Parts) -> Self {
        Self(parts.map(|points| points.0).sum())
    }
}

impl fmt::Display for Points {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        (self.0 as f64 / 100.0).fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fractions_add_up_exactly() {
        let parts = [0.1, 0.2, 2.0, 0.07].map(|points| Points::try_from(points).unwrap());
        assert_eq!(parts.into_iter().sum::<Points>().to_string(), "2.37");
        assert_eq!(Points::from(3).to_string(), "3");
        for wrong in [-1.0, 0.333, f64::NAN, 1e9] {
            assert!(Points::try_from(wrong).is_err(), "{wrong}");
        }
    }
}
