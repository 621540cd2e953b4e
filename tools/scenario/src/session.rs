//! Taking the steps of one scenario on one machine.

use std::time::Duration;

use pome_harness::{Error, LogLine, Machine, PROMPT, Picture, VideoMode};

use crate::Failure;
use crate::keys::Control;
use crate::motion::{self, Frame, Motion};
use crate::phrase::Phrase;
use crate::reference::on_vga;
use crate::scenario::Line;
use crate::step::{Assertion, Expectation, Step};

/// How much of what was seen a failure shows. The serial log has the rest.
const LINES_SHOWN: usize = 25;
const COLUMNS_SHOWN: usize = 200;
/// A word at the very end of the output is whole once nothing has followed it for this long.
const SETTLING_TIME: Duration = Duration::from_millis(500);
/// How long keys wait for a program that never rests.
const STARTING_TIME: Duration = Duration::from_secs(2);
/// The log gives way to a line that is being printed, so it can come this much later.
const LOG_DELAY: Duration = Duration::from_millis(200);

type Result<T = (), E = Error> = std::result::Result<T, E>;

pub struct Session<'a> {
    machine: &'a mut Machine,
    progress: Progress,
    /// When the latest command was entered, unless input has followed it.
    entered: Option<Duration>,
    /// What the latest `run` or `start` began.
    program: String,
}

/// What the steps so far have used up, so that each expectation needs something new.
#[derive(Default)]
struct Progress {
    /// The output from before the latest command.
    earlier_output: String,
    /// Where the output of the latest `run` or `start` begins.
    output_start: usize,
    output_read: usize,
    /// The output's length when it last grew, and the time.
    last_growth: Option<(usize, Duration)>,
    /// Where its log lines begin.
    log_start: usize,
    log_read: usize,
    errors_read: usize,
    /// How many `expect error` steps the whole scenario has.
    errors_allowed: usize,
    remembered: Option<(Picture, Frame)>,
}

impl<'a> Session<'a> {
    pub fn play(machine: &'a mut Machine, lines: &[Line]) -> Result<(), Box<Failure>> {
        let expects_error = |line: &&Line| matches!(line.step, Step::Expect(Expectation::Error(_)));
        let progress = Progress {
            errors_allowed: lines.iter().filter(expects_error).count(),
            ..Progress::default()
        };
        let mut session = Self {
            machine,
            progress,
            entered: None,
            program: String::new(),
        };
        for line in lines {
            let result = session.take(&line.step);
            let (expected, seen) = match (session.progress.stray_error(session.machine), result) {
                (None, Ok(())) => continue,
                (Some(error), _) => ("no error, unless `expect error` asks for it".into(), error),
                (None, Err(error)) => session.explain(line, &error),
            };
            let backtrace = session.backtrace();
            return Err(Box::new(Failure {
                line: line.number,
                step: match line.round {
                    None => line.text.clone(),
                    Some(round) => format!("{} (round {round})", line.text),
                },
                expected,
                seen,
                warnings: warnings(session.machine),
                backtrace,
                screenshot: None,
                serial_log: None,
            }));
        }
        Ok(())
    }

    fn take(&mut self, step: &Step) -> Result {
        if let Step::Type(_)
        | Step::Press(_)
        | Step::Hold(_)
        | Step::Release(_)
        | Step::Point(..)
        | Step::Assert(Assertion::Faster(..)) = step
        {
            self.let_program_start()?;
        }
        match step {
            Step::Run(command) => {
                self.start_afresh(command)?;
                self.expect(&Expectation::Exit)?;
            }
            Step::Start(command) => self.start_afresh(command)?,
            Step::Disturb(command) => {
                self.enter(command)?;
                self.expect(&Expectation::Exit)?;
            }
            Step::Type(text) => self.machine.type_text(text)?,
            Step::Press(chords) => chords.iter().try_for_each(|chord| self.press(chord))?,
            Step::Hold(controls) => controls.iter().try_for_each(|&it| self.hold(it))?,
            Step::Release(controls) => controls.iter().try_for_each(|&it| self.release(it))?,
            Step::Point(x, y) => self.machine.point_at(*x, *y)?,
            Step::Wait(time) => self.machine.pass(*time)?,
            Step::Timeout(time) => self.machine.set_timeout(*time),
            Step::Save(path) => screen(self.machine)?.save(path)?,
            Step::RememberScreen => {
                let picture = screen(self.machine)?;
                let frame = Frame::with(picture.clone(), self.machine)?;
                self.progress.remembered = Some((picture, frame));
            }
            Step::ForgetSound => self.machine.forget_sound(),
            Step::Repeat(_) | Step::End => unreachable!("a scenario's lines are unrolled"),
            Step::Expect(expectation) => self.expect(expectation)?,
            Step::Assert(assertion) => {
                if let Some(seen) = self.refute(assertion)? {
                    return Err(Error::new(seen));
                }
            }
        }
        Ok(())
    }

    /// What was seen, if `assertion` is false.
    fn refute(&mut self, assertion: &Assertion) -> Result<Option<String>> {
        let first_with = |phrase: &Phrase, text: &str| {
            let found = text.lines().find(|line| phrase.end_in(line).is_some());
            found.map(|line| excerpt(line, ""))
        };
        Ok(match assertion {
            Assertion::NoOutput(phrase) => {
                let output = self.progress.output(self.machine);
                let since_start = output.get(self.progress.output_start..);
                first_with(phrase, since_start.unwrap_or_default())
            }
            Assertion::NoLog(phrase) => {
                if self.machine.unread_text().contains(PROMPT) {
                    self.machine.pass(LOG_DELAY)?;
                }
                let mut lines = self.machine.log()[self.progress.log_start..].iter();
                lines.find_map(|line| first_with(phrase, &line.text))
            }
            Assertion::NoSound => match self.machine.has_sounded()? {
                true => Some(tones(self.machine, "a noise")?),
                false => None,
            },
            Assertion::StillScreen(time) => {
                let motion = Motion::watch(self.machine, *time)?;
                (!motion.is_still()).then(|| motion.to_string())
            }
            Assertion::Faster(control, time) => {
                let calm = Motion::watch(self.machine, *time)?;
                self.hold(*control)?;
                // What changes once, at the press itself, is no motion.
                self.machine.pass(2 * motion::INTERVAL)?;
                let held = Motion::watch(self.machine, *time)?;
                self.release(*control)?;
                (!held.is_faster_than(&calm))
                    .then(|| format!("without the key: {calm}\nwith it: {held}"))
            }
        })
    }

    /// Enters a command, whose expectations nothing from before it may meet.
    fn start_afresh(&mut self, command: &str) -> Result {
        let mut words = command.split_whitespace();
        self.program = words.find(|&word| word != "run").unwrap_or_default().into();
        self.machine.forget_sound();
        self.progress.log_start = self.machine.log().len();
        self.progress.log_read = self.progress.log_start;
        self.enter(command)?;
        self.progress.output_start = self.progress.earlier_output.len();
        self.progress.output_read = self.progress.output_start;
        Ok(())
    }

    fn enter(&mut self, command: &str) -> Result {
        self.progress.earlier_output = self.progress.output(self.machine);
        if !self.progress.earlier_output.ends_with('\n') {
            self.progress.earlier_output.push('\n');
        }
        self.machine.start(command)?;
        self.entered = Some(self.machine.now());
        Ok(())
    }

    /// Keys go to the screen's shell until a program asks for them. One that is going to has
    /// usually done so by the time that the CPU halts.
    fn let_program_start(&mut self) -> Result {
        if let Some(entered) = self.entered.take() {
            while !self.machine.monitor("info registers")?.contains("HLT=1")
                && let waited = self.machine.now() - entered
                && waited < STARTING_TIME
            {
                self.machine
                    .pass(Duration::from_millis(2).max(waited / 10))?;
            }
        }
        Ok(())
    }

    fn press(&mut self, chord: &[Control]) -> Result {
        match *chord {
            [] => Ok(()),
            [Control::Key(key)] => self.machine.press(key),
            [first, ref others @ ..] => {
                self.hold(first)?;
                self.press(others)?;
                self.release(first)
            }
        }
    }

    fn hold(&mut self, control: Control) -> Result {
        match control {
            Control::Key(key) => self.machine.hold(key),
            Control::Button(button) => self.machine.hold_button(button),
        }
    }

    fn release(&mut self, control: Control) -> Result {
        match control {
            Control::Key(key) => self.machine.release(key),
            Control::Button(button) => self.machine.release_button(button),
        }
    }

    /// Waits until the expectation is met, or until a stray error makes that pointless.
    fn expect(&mut self, expectation: &Expectation) -> Result {
        let progress = &mut self.progress;
        self.machine.wait_until("it", |machine| {
            let is_over =
                progress.stray_error(machine).is_some() || progress.meets(expectation, machine)?;
            Ok(is_over.then_some(()))
        })
    }

    /// Where the latest program is busy, or else where the last crash was.
    fn backtrace(&mut self) -> String {
        let program = &self.program;
        let running = self.machine.catch_running(program);
        let running = running.map(|calls| format!("{program} is still running, in:\n{calls}"));
        let text = running.or_else(|| {
            _ = self.machine.pass(LOG_DELAY);
            self.machine.backtrace()
        });
        text.unwrap_or_default().trim_end().into()
    }

    /// What was expected, and what was seen.
    fn explain(&mut self, line: &Line, error: &Error) -> (String, String) {
        let words = |skip| Vec::from_iter(line.text.split_whitespace().skip(skip)).join(" ");
        let expectation = match &line.step {
            Step::Assert(assertion) => {
                let expected = match assertion {
                    Assertion::NoOutput(_) => format!("no `{}` in the output", words(3)),
                    Assertion::NoLog(_) => format!("no log line with `{}`", words(3)),
                    Assertion::NoSound => "silence".into(),
                    Assertion::StillScreen(_) => "no change of the screen".into(),
                    Assertion::Faster(..) => "the screen to change faster with the key".into(),
                };
                return (expected, error.to_string());
            }
            Step::Expect(expectation) => expectation,
            Step::Run(_) | Step::Disturb(_) => &Expectation::Exit,
            _ => return ("the step to be carried out".into(), error.to_string()),
        };
        let words = words(2);
        let expected = match expectation {
            Expectation::Output(_) => format!("`{words}` in the output"),
            Expectation::Error(_) => format!("an error with `{words}`"),
            Expectation::Log(_) => format!("a log line with `{words}`"),
            Expectation::Screen(_) => format!("`{words}` on the text screen"),
            Expectation::Exit => "the command to end".into(),
            Expectation::Mode(_) => format!("{words} mode"),
            Expectation::Picture(_) => format!("{words} somewhere on the screen"),
            Expectation::SameScreen => "the remembered screen".into(),
            Expectation::DifferentScreen => "a screen other than the remembered one".into(),
            Expectation::Sound => "any sound".into(),
            Expectation::Pitches(_) => format!("{words} Hz"),
        };
        // The first line says why the wait ended: the timeout, a kernel panic, or the end of QEMU.
        let error = error.to_string();
        let why = error.lines().next().unwrap_or_default();
        let expected = format!("{expected} ({why})");
        let seen = self.progress.describe(expectation, self.machine).ok();
        // QEMU's last words are in the error, and may tell what the guest did to it.
        let seen = seen.filter(|_| !error.contains("qemu: hardware error"));
        (expected, seen.unwrap_or(error))
    }
}

impl Progress {
    fn meets(&mut self, expectation: &Expectation, machine: &mut Machine) -> Result<bool> {
        Ok(match expectation {
            Expectation::Output(phrase) => self.read_output(phrase, machine),
            Expectation::Error(phrase) => {
                let next = self.errors(machine).into_iter().nth(self.errors_read);
                let found = next.is_some_and(|error| phrase.end_in(&error).is_some());
                self.errors_read += usize::from(found);
                found
            }
            Expectation::Log(phrase) => {
                let mut unread = machine.log()[self.log_read..].iter();
                let found = unread.position(|line| phrase.end_in(&line.text).is_some());
                self.log_read += found.map_or(0, |index| index + 1);
                found.is_some()
            }
            Expectation::Screen(phrase) => {
                phrase.end_in(&machine.screen_text()?).is_some()
                    && machine.video_mode()? == VideoMode::Text
            }
            Expectation::Exit => machine.unread_text().contains(PROMPT),
            Expectation::Mode(mode) => machine.video_mode()? == *mode,
            Expectation::Picture(reference) => reference.is_on(&screen(machine)?),
            Expectation::SameScreen => self.pixels_changed(&screen(machine)?) == Some(0),
            Expectation::DifferentScreen => {
                let frame = Frame::of(machine)?;
                (self.remembered.as_ref()).is_some_and(|(_, old)| old.difference(&frame) > 0)
            }
            Expectation::Sound => machine.has_sounded()?,
            Expectation::Pitches(hertz) => machine.sound()?.has_pitches(hertz),
        })
    }

    /// What there is in place of `expectation`.
    fn describe(&self, expectation: &Expectation, machine: &mut Machine) -> Result<String> {
        let output = self.output(machine);
        let passed = output
            .get(self.output_start..self.output_read)
            .unwrap_or_default();
        let output = output.get(self.output_read..).unwrap_or_default();
        Ok(match expectation {
            Expectation::Output(phrase) if phrase.end_in(passed).is_some() => format!(
                "it came before the end of the previous match, and output is read in order\n{}",
                excerpt(&format!("{passed}{output}"), "")
            ),
            Expectation::Output(_) => excerpt(output, "no further output"),
            Expectation::Exit => format!("it has not ended\n{}", excerpt(output, "no output")),
            Expectation::Error(_) => {
                let errors = self.errors(machine).into_iter().skip(self.errors_read);
                excerpt(&Vec::from_iter(errors).join("\n"), "no error")
            }
            Expectation::Log(_) => {
                let text = |line: &LogLine| format!("{}\n", line.text);
                let unread = machine.log()[self.log_read..].iter().map(text);
                excerpt(&String::from_iter(unread), "no further log lines")
            }
            Expectation::Screen(_) if machine.video_mode()? == VideoMode::Text => excerpt(
                &machine.screen_text()?,
                "no text in VGA memory; the vbe driver keeps none",
            ),
            Expectation::Screen(_) | Expectation::Mode(_) => mode_of(&screen(machine)?),
            Expectation::Picture(_) => format!("{}, without it", mode_of(&screen(machine)?)),
            Expectation::SameScreen => {
                let screen = screen(machine)?;
                let changed = self.pixels_changed(&screen);
                changed.map_or(mode_of(&screen), |count| format!("{count} pixels differ"))
            }
            Expectation::DifferentScreen => "it has not changed".into(),
            Expectation::Sound | Expectation::Pitches(_) => tones(machine, "silence")?,
        })
    }

    /// All that commands have printed, without prompts, echoes or the log.
    fn output(&self, machine: &mut Machine) -> String {
        self.earlier_output.clone() + &machine.unread_text().replace(PROMPT, "")
    }

    fn read_output(&mut self, phrase: &Phrase, machine: &mut Machine) -> bool {
        let output = self.output(machine);
        let same_length = self
            .last_growth
            .filter(|&(length, _)| length == output.len());
        let now = machine.now();
        let (_, grew) = *(self.last_growth).insert(same_length.unwrap_or((output.len(), now)));
        let unread = output.get(self.output_read..).unwrap_or_default();
        // Until a space follows it, `1` may yet become `10` or `1.5`.
        let is_whole = |&end: &usize| {
            unread[end..].contains(char::is_whitespace) || now - grew >= SETTLING_TIME
        };
        let end = phrase.end_in(unread).filter(is_whole);
        self.output_read += end.unwrap_or(0);
        end.is_some()
    }

    /// A crash may come in the middle of a line, so its report need not start one.
    fn errors(&self, machine: &mut Machine) -> Vec<String> {
        let output = self.output(machine);
        let lines = output
            .split_inclusive('\n')
            .filter_map(|line| line.strip_suffix('\n'));
        Vec::from_iter(
            lines
                .filter(|line| line.contains("error: "))
                .map(String::from),
        )
    }

    /// The errors that no step has read, if there are more than the scenario expects.
    fn stray_error(&self, machine: &mut Machine) -> Option<String> {
        let errors = self.errors(machine);
        (errors.len() > self.errors_allowed)
            .then(|| excerpt(&errors[self.errors_read..].join("\n"), ""))
    }

    /// `None` if the mode has changed.
    fn pixels_changed(&self, screen: &Picture) -> Option<usize> {
        let remembered = self.remembered.as_ref();
        let (before, _) = remembered.filter(|(old, _)| old.size() == screen.size())?;
        let pairs = before.pixels().iter().zip(screen.pixels());
        Some(
            pairs
                .filter(|&(&old, &new)| on_vga(old) != on_vga(new))
                .count(),
        )
    }
}

/// A screenshot, with graphics at 640x400 whichever driver shows them.
pub fn screen(machine: &mut Machine) -> Result<Picture> {
    let screen = machine.screenshot()?;
    Ok(match screen.mode() {
        VideoMode::Graphics if screen.size() != (640, 400) => screen.resized(640, 400),
        _ => screen,
    })
}

/// The latest that have sounded.
fn tones(machine: &mut Machine, otherwise: &str) -> Result<String> {
    let sound = machine.sound()?;
    let lines = sound.tones().iter().map(|tone| format!("{tone:?}\n"));
    Ok(excerpt(&String::from_iter(lines), otherwise))
}

fn warnings(machine: &mut Machine) -> String {
    let is_warning = |line: &&LogLine| ["WARN", "ERROR"].contains(&line.level.as_str());
    let text = |line: &LogLine| format!("[{} {}] {}\n", line.level, line.task, line.text);
    excerpt(
        &String::from_iter(machine.log().iter().filter(is_warning).map(text)),
        "",
    )
}

fn mode_of(screen: &Picture) -> String {
    match (screen.mode(), screen.size()) {
        (VideoMode::Text, _) => "text mode".into(),
        (VideoMode::Graphics, _) => "graphics mode".into(),
        (VideoMode::Other, (width, height)) => format!("a mode of {width}x{height}"),
    }
}

/// The end of `text`, or `otherwise` if it is blank.
fn excerpt(text: &str, otherwise: &str) -> String {
    let lines = Vec::from_iter(text.trim_start_matches('\n').trim_end().lines());
    let shown = lines[lines.len().saturating_sub(LINES_SHOWN)..].iter();
    let quoted =
        shown.map(|line| String::from_iter("| ".chars().chain(line.chars().take(COLUMNS_SHOWN))));
    match lines.is_empty() {
        true => otherwise.into(),
        false => Vec::from_iter(quoted).join("\n"),
    }
}
