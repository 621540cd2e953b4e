//! How a scenario ended, for a person and as JUnit XML.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

/// The result of one scenario. It displays as a line, and the failure if there was one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    pub file: PathBuf,
    pub time: Duration,
    pub failure: Option<Failure>,
}

/// The first step that went wrong.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// The step's line, or 0 if the machine did not boot.
    pub line: usize,
    pub step: String,
    pub expected: String,
    pub seen: String,
    /// The machine's `WARN` and `ERROR` lines, which often hold the cause.
    pub warnings: String,
    /// Where a task crashed, or where the latest program is still running.
    pub backtrace: String,
    /// Absent if QEMU had ended.
    pub screenshot: Option<PathBuf>,
    pub serial_log: Option<PathBuf>,
}

impl Outcome {
    /// Of `file`, which failed in a `stage` before its steps, such as `booting`.
    #[doc(hidden)]
    pub fn not_run(file: PathBuf, stage: &str, expected: &str, seen: String) -> Self {
        let failure = Failure {
            line: 0,
            step: format!("({stage})"),
            expected: expected.into(),
            seen,
            warnings: String::new(),
            backtrace: String::new(),
            screenshot: None,
            serial_log: None,
        };
        Self {
            file,
            time: Duration::ZERO,
            failure: Some(failure),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (file, seconds) = (self.file.display(), self.time.as_secs_f64());
        formatter.write_str(&printable(&match &self.failure {
            None => format!("ok      {file} ({seconds:.1} s)"),
            Some(failure) if failure.line == 0 => {
                format!("FAILED  {file} ({seconds:.1} s)\n{failure}")
            }
            Some(failure) => format!(
                "FAILED  {file}:{} ({seconds:.1} s)\n{failure}",
                failure.line
            ),
        }))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        // The guest's lines are indented, so that none can pass for a result.
        let mut row = |label: &str, text: &str| {
            let text = printable(text).replace('\n', &format!("\n{:14}", ""));
            writeln!(formatter, "  {label:12}{text}")
        };
        row("step:", &self.step)?;
        row("expected:", &self.expected)?;
        row("seen:", &self.seen)?;
        for (label, text) in [
            ("warnings:", &self.warnings),
            ("backtrace:", &self.backtrace),
        ] {
            if !text.is_empty() {
                row(label, text)?;
            }
        }
        for (label, file) in [
            ("screenshot:", &self.screenshot),
            ("serial log:", &self.serial_log),
        ] {
            if let Some(path) = file {
                row(label, &path.to_string_lossy())?;
            }
        }
        Ok(())
    }
}

/// A JUnit XML document with a test case for each outcome.
pub fn junit(outcomes: &[Outcome]) -> String {
    let failures = outcomes.iter().filter(|it| it.failure.is_some()).count();
    let seconds: f64 = outcomes
        .iter()
        .fold(0.0, |sum, it| sum + it.time.as_secs_f64());
    let totals = format!(
        r#"tests="{}" failures="{failures}" errors="0" time="{seconds:.3}""#,
        outcomes.len()
    );
    let cases = String::from_iter(outcomes.iter().map(test_case));
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites {totals}>
<testsuite name="scenarios" {totals}>
{cases}</testsuite>
</testsuites>
"#
    )
}

fn test_case(outcome: &Outcome) -> String {
    let file = xml(&outcome.file.to_string_lossy());
    let seconds = outcome.time.as_secs_f64();
    let start = format!(
        r#"<testcase classname="scenarios" name="{file}" file="{file}" time="{seconds:.3}""#
    );
    let Some(failure) = &outcome.failure else {
        return format!("{start}/>\n");
    };
    let message = match failure.line {
        0 => xml(&failure.step),
        line => xml(&format!("line {line}: {}", failure.step)),
    };
    let details = xml(&failure.to_string());
    // Jenkins and GitLab show a file that is named in this way.
    let attachment = String::from_iter(failure.screenshot.iter().map(|path| {
        let path = xml(&path.to_string_lossy());
        format!("<system-out>[[ATTACHMENT|{path}]]</system-out>\n")
    }));
    format!(
        "{start}>\n<failure message=\"{message}\">{details}</failure>\n{attachment}</testcase>\n"
    )
}

fn xml(text: &str) -> String {
    (printable(text).replace('&', "&amp;").replace('"', "&quot;"))
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

/// Spells out the characters that a terminal would obey, or that XML forbids.
pub fn printable(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars() {
        match character {
            '\n' | '\t' => shown.push(character),
            '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{fffe}' | '\u{ffff}' => {
                shown.extend(character.escape_unicode());
            }
            _ => shown.push(character),
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn guest_text_stays_text() {
        let outcome = Outcome {
            file: "a&b".into(),
            time: Duration::ZERO,
            failure: Some(Failure {
                line: 2,
                step: "expect output \"<\"".into(),
                expected: String::new(),
                seen: "</failure>]]>&amp;\x1b[2J\0\u{ffff}é\nok      forged".into(),
                warnings: "\nok      forged".into(),
                backtrace: "\nok      forged".into(),
                screenshot: None,
                serial_log: None,
            }),
        };
        let shown = outcome.to_string();
        assert!(
            !shown.contains('\x1b') && !shown.contains("\nok"),
            "{shown}"
        );
        let document = junit(&[outcome]);
        for part in [
            r#"tests="1" failures="1""#,
            r#"name="a&amp;b""#,
            r#"message="line 2: expect output &quot;&lt;&quot;""#,
            r"&lt;/failure&gt;]]&gt;&amp;amp;\u{1b}[2J\u{0}\u{ffff}é",
        ] {
            assert!(document.contains(part), "{part} in {document}");
        }
    }
}
