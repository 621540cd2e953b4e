//! Flips one bit in a driver under a game of Tetris, and sees what it takes to get the machine right.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use gamekit::Color;
use pome_abi::Role;
use pome_cli::bench::debugger::Debugger;
use pome_tests::{Fields, Key, Machine, Options, Picture, shipped_machine};
use rand::SeedableRng;
use rand_pcg::Pcg32;

use super::flip_many;
use super::target::{Area, Target};
use crate::drills::{self, six_bits};

/// Every driver of a built-in role. `serial` has no rival, so it takes two turns.
const DRIVERS: [(Role, &str); 12] = [
    (Role::Serial, "serial"),
    (Role::Clock, "timer"),
    (Role::Display, "vga"),
    (Role::Keyboard, "kbd"),
    (Role::Sound, "pcspk"),
    (Role::Serial, "serial"),
    (Role::Clock, "rtc-timer"),
    (Role::Display, "vbe"),
    (Role::Keyboard, "kbd-poll"),
    (Role::Sound, "sb16"),
    (Role::Keyboard, "virtio-input"),
    (Role::Sound, "ac97"),
];
/// A driver that shows no sign of life for so long is reset. If it was only slow, no harm is done.
const SUSPICION: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    NoEffect,
    HealedItself,
    CuredByReset,
    /// It crashed, and was wrong even after that. A reset cured it.
    CrashNotHealed,
    /// The game died, or a reset did not help.
    Failed,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Game {
    Playing,
    /// The keys that end it have been typed, but it has not been seen to go.
    ToldToQuit,
    Gone,
}

type Check = fn(&mut Trial) -> Result<()>;

struct Trial {
    pome: Machine,
    debugger: Debugger,
    powered_on: Instant,
    /// The game before the flip.
    picture: Option<Picture>,
    /// Tells each echo from the last.
    echoes: u32,
    game: Game,
}

impl Trial {
    fn boot(machine: Options) -> Result<Self> {
        let machine = machine.memory_mib(32).sb16().record_sound();
        let machine = machine.devices(["AC97", "virtio-keyboard-pci"]);
        let powered_on = Instant::now();
        let (mut pome, mut debugger) = Debugger::power_on(machine)?;
        debugger.resume()?;
        pome.wait_for_prompt()?;
        Ok(Self {
            pome,
            debugger,
            powered_on,
            picture: None,
            echoes: 0,
            game: Game::Gone,
        })
    }

    fn start_game(&mut self) -> Result<()> {
        self.pome.run("tetris --play --level 5 --seed 1 &")?;
        self.game = Game::Playing;
        self.pome.wait_for_picture("the game", is_game)?;
        // That frame may be half drawn. The shell answers only once the driver has finished it.
        self.pome.run("uptime")?;
        self.picture = Some(self.pome.wait_for_picture("the game", is_game)?);
        Ok(())
    }

    fn serial_echoes(&mut self) -> Result<()> {
        self.echoes += 1;
        // Ctrl+U discards any noise on the line.
        self.pome
            .send(format!("\x15echo ech\"\"o{}\r", self.echoes))?;
        self.pome
            .wait_for(&format!("\necho{}\npome> ", self.echoes))?;
        Ok(())
    }

    fn clock_is_right(&mut self) -> Result<()> {
        let uptime = |pome: &mut Machine| {
            let answer = pome.run("uptime")?;
            ensure!(answer.starts_with("uptime_ms="), "{answer}");
            Ok(Fields::of(answer).number("uptime_ms"))
        };
        let before = uptime(&mut self.pome)?;
        ensure!(self.pome.run("sleep 20")?.is_empty());
        let (after, most) = (
            uptime(&mut self.pome)?,
            self.powered_on.elapsed().as_millis() as u64,
        );
        ensure!(
            (before + 20..most + 100).contains(&after),
            "from {before} to {after} ms"
        );
        Ok(())
    }

    /// How the round ended, if the game's last word is that it has.
    fn result(&mut self) -> Option<String> {
        let mut lines = self.pome.log().iter();
        let last = lines.rfind(|line| line.text.starts_with("tetris: "))?;
        let has_ended = last.text.starts_with("tetris: end ");
        has_ended.then(|| last.fields()["result"].to_owned())
    }

    fn picture_moves(&mut self) -> Result<()> {
        // A wrong clock can hurry the game until it is lost. It then waits in its menu.
        if self.result().as_deref() == Some("lost") {
            ensure!(drills::is_running(&mut self.pome, "tetris")?, "it has died");
            return Ok(());
        }
        let reference = self.picture.as_ref().expect("the game has started");
        let mut first = None;
        self.pome.wait_for_picture("the game to move", |picture| {
            let pairs = picture.pixels().iter().zip(reference.pixels());
            let same = pairs
                .filter(|(now, then)| six_bits(**now) == six_bits(**then))
                .count();
            same > reference.pixels().len() * 3 / 4
                && is_in_palette(picture)
                && first.get_or_insert_with(|| picture.clone()) != picture
        })?;
        Ok(())
    }

    fn music_plays(&mut self) -> Result<()> {
        self.pome.forget_sound();
        self.pome.wait_until("two notes of the scale", |pome| {
            let sound = pome.sound()?;
            let semitones = sound
                .tones()
                .iter()
                .map(|tone| 12.0 * (tone.hertz() / 440.0).log2());
            let in_tune = semitones.filter(|note| (note - note.round()).abs() < 0.3);
            let notes: HashSet<_> = in_tune.map(|note| note.round() as i32).collect();
            Ok((notes.len() >= 2).then_some(()))
        })?;
        Ok(())
    }

    fn keys_end_the_game(&mut self) -> Result<()> {
        // An earlier try may have left it in the menu, or lost the release of a key, whose next
        // tap then counts as a repeat.
        let keys = [Key::Q, Key::Escape, Key::Q, Key::Escape, Key::Q];
        self.pome.type_keys(&keys)?;
        self.game = Game::ToldToQuit;
        drills::wait_for_end(&mut self.pome, "tetris")?;
        self.game = Game::Gone;
        Ok(())
    }

    fn game_has_quit(&mut self) -> Result<()> {
        ensure!(self.result().is_some(), "it has died");
        Ok(())
    }

    fn log_arrives(&mut self) -> Result<()> {
        let known = self.pome.log().len();
        self.pome.run("kill sound")?;
        self.pome.wait_until("the log", |pome| {
            let mut lines = pome.log()[known..].iter();
            Ok(lines
                .any(|line| line.text.ends_with("was killed; restarting it"))
                .then_some(()))
        })?;
        Ok(())
    }

    fn console_echoes(&mut self) -> Result<()> {
        self.echoes += 1;
        self.pome.type_text(&format!("\n{}\n", self.echoes))?;
        drills::wait_for_console(
            &mut self.pome,
            &format!("command '{}'\npome> ", self.echoes),
        )?;
        Ok(())
    }

    fn reset(&mut self, role: Role) -> Result<()> {
        if role == Role::Serial {
            // The other shell has the keys only once the game has gone. It need not move until
            // then, since it may be waiting to log a line.
            if self.game == Game::Playing {
                self.pome.wait_for_picture("the game", is_game)?;
            }
            self.pome.chord(Key::LControl, Key::C)?;
            self.game = Game::Gone;
            self.pome
                .type_text(&format!("\nreset serial\n{}\n", self.echoes))?;
            self.pome
                .wait_for_screen_text(&format!("command '{}'", self.echoes))?;
            return self.serial_echoes();
        }
        // The shell may be waiting for a `sleep`.
        self.pome.send("\x03")?;
        self.serial_echoes()?;
        ensure!(self.pome.run(&format!("reset {role}"))?.is_empty());
        Ok(())
    }

    fn passes(&mut self, check: Check, timeout: Duration) -> Result<()> {
        self.pome.set_timeout(timeout);
        let outcome = check(self);
        self.pome.set_timeout(PATIENCE);
        self.pome.dismiss_failure();
        outcome
    }

    /// Goes through all that the machine does, and resets the role if any of it is wrong.
    fn examine(&mut self, role: Role, target: &Target, log_start: usize) -> Result<Outcome> {
        let has_crashed = |pome: &mut Machine| {
            let restart = format!("restarting {} ", target.driver);
            let mut lines = pome.log()[log_start..].iter();
            lines.any(|line| line.task == "init" && line.text.starts_with(&restart))
        };
        let checks: [(Check, bool, &[Role]); 8] = [
            (Self::serial_echoes, false, &Role::DRIVEN),
            (Self::clock_is_right, false, &[Role::Clock]),
            // A wrong keyboard may invent the key that pauses. That the game quits shows its life.
            (
                Self::picture_moves,
                true,
                &[Role::Serial, Role::Clock, Role::Display, Role::Sound],
            ),
            (Self::music_plays, true, &[Role::Sound]),
            (Self::keys_end_the_game, true, &Role::DRIVEN),
            (
                Self::game_has_quit,
                false,
                &[Role::Clock, Role::Display, Role::Keyboard, Role::Sound],
            ),
            (Self::log_arrives, false, &[Role::Serial]),
            (
                Self::console_echoes,
                false,
                &[Role::Display, Role::Keyboard],
            ),
        ];
        let mut after_reset = None;
        for (check, needs_game, roles) in checks {
            let is_moot =
                |trial: &Self| !roles.contains(&role) || needs_game && trial.game == Game::Gone;
            if is_moot(self) || self.passes(check, SUSPICION).is_ok() {
                continue;
            }
            let had_crashed = has_crashed(&mut self.pome);
            if (had_crashed || after_reset.is_some()) && self.passes(check, PATIENCE / 2).is_ok() {
                continue;
            }
            if after_reset.is_none() {
                self.reset(role)?;
            }
            after_reset.get_or_insert(match had_crashed {
                true => Outcome::CrashNotHealed,
                false => Outcome::CuredByReset,
            });
            if !is_moot(self) {
                check(self)?;
            }
        }
        Ok(after_reset.unwrap_or(match has_crashed(&mut self.pome) {
            true => Outcome::HealedItself,
            false => Outcome::NoEffect,
        }))
    }

    fn run(&mut self, role: Role, target: &mut Target, area: Area, seed: u64) -> Result<Outcome> {
        self.pome.set_timeout(PATIENCE);
        drills::swap(&mut self.pome, role.name(), target.driver)?;
        self.start_game()?;
        let (log_start, mut random) = (self.pome.log().len(), Pcg32::seed_from_u64(seed));
        let place = target.flip(area, &mut self.pome, &mut self.debugger, &mut random)?;
        let outcome = self.examine(role, target, log_start);
        // The damage may be waiting in the state.
        match outcome.and_then(|outcome| self.reset(role).map(|()| outcome)) {
            Ok(Outcome::CrashNotHealed) => {
                eprintln!("flip {seed}, {place}: wrong even after a crash");
                eprintln!("{:#?}", &self.pome.log()[log_start..]);
                Ok(Outcome::CrashNotHealed)
            }
            Ok(outcome) => Ok(outcome),
            Err(error) => bail!("{place}: {error:#}"),
        }
    }
}

fn is_game(picture: &Picture) -> bool {
    is_in_palette(picture) && picture.colors().len() > 20
}

fn is_in_palette(picture: &Picture) -> bool {
    let palette: HashSet<_> = Color::all().map(|color| six_bits(color.rgb())).collect();
    picture
        .colors()
        .into_iter()
        .all(|color| palette.contains(&six_bits(color)))
}

/// One flip for each seed, which also chooses the driver and the area.
fn flip(seeds: impl Iterator<Item = u64>) -> Result<Vec<(Area, Outcome)>> {
    let targets = DRIVERS.map(|(role, driver)| Target::new(role, driver));
    let mut targets = targets.into_iter().collect::<Result<Vec<_>>>()?;
    // A build meanwhile must not change the image under the addresses that the targets have.
    let image = tempfile::NamedTempFile::new()?;
    std::fs::copy(shipped_machine().image(), &image)?;
    let options = Options::new(image.path()).evidence_in(env!("CARGO_TARGET_TMPDIR"));
    let (mut machine, mut outcomes) = (None, Vec::new());
    for seed in seeds {
        let mut trial = machine
            .take()
            .map_or_else(|| Trial::boot(options.clone()), Ok)?;
        let turn = seed as usize % DRIVERS.len();
        let area = Area::ALL[seed as usize / DRIVERS.len() % Area::ALL.len()];
        let outcome = trial.run(DRIVERS[turn].0, &mut targets[turn], area, seed);
        let outcome = outcome.inspect_err(|error| eprintln!("flip {seed}, {error:#}"));
        outcomes.push((area, *outcome.as_ref().unwrap_or(&Outcome::Failed)));
        // A new boot now and then keeps the recording of the sound short.
        machine = (outcome.is_ok() && outcomes.len() % 20 != 0).then_some(trial);
    }
    Ok(outcomes)
}

#[test]
fn a_restart_mends_the_displays_saved_mode() -> Result<()> {
    // The mode follows the state's version, a frame, a palette and a task's id.
    const MODE: u64 = 8 + 320 * 200 + 256 * 3 + 8;
    let mut trial = Trial::boot(shipped_machine())?;
    trial.start_game()?;
    let mut target = Target::new(Role::Display, "vga")?;
    // A frame that is on its way may write the mode again.
    let is_refused = |pome: &mut Machine| pome.log().iter().any(|line| line.level == "WARN");
    for _ in 0..50 {
        if !is_refused(&mut trial.pome) {
            target.clear(&[MODE], &mut trial.pome, &mut trial.debugger)?;
            trial.pome.run("sleep 50")?;
        }
    }
    trial.pome.wait_for_log("display driver refuses")?;
    trial.pome.run("kill display")?;
    trial.picture_moves()
}

#[test]
fn a_wrong_bookmark_types_no_old_key_again() -> Result<()> {
    // Its low byte, in both copies. They follow the state's version.
    const BOOKMARKS: [u64; 2] = [8, 8 + 88];
    let mut trial = Trial::boot(shipped_machine())?;
    let Trial { pome, debugger, .. } = &mut trial;
    drills::swap(pome, "keyboard", "virtio-input")?;
    // Each tap is four events, so these go more than once round the ring.
    pome.type_text("echo 01234567890123456789")?;
    drills::wait_for_console(pome, "01234567890123456789")?;
    let mut target = Target::new(Role::Keyboard, "virtio-input")?;
    target.clear(&BOOKMARKS, pome, debugger)?;
    pome.type_text("\n\nend\n")?;
    let (console, _) = drills::wait_for_console(pome, "command 'end'")?;
    assert_eq!(console.matches("789").count(), 4, "{console}");
    Ok(())
}

#[test]
fn a_flip_in_each_role_is_survived() -> Result<()> {
    let outcomes = flip([0, 13, 26, 3, 16].into_iter())?;
    assert!(
        outcomes
            .iter()
            .all(|&(_, outcome)| outcome != Outcome::Failed),
        "{outcomes:?}"
    );
    Ok(())
}

#[test]
fn a_restart_runs_undamaged_code() -> Result<()> {
    let mut trial = Trial::boot(shipped_machine())?;
    trial.start_game()?;
    let target = Target::new(Role::Display, "vga")?;
    target.wreck(&mut trial.pome, &mut trial.debugger)?;
    trial.pome.wait_for_log("vga ran an invalid instruction")?;
    trial.picture_moves()?;
    let status = drills::status(&mut trial.pome, "display")?;
    assert_eq!((&status["driver"], status.number("restarts")), ("vga", 1));
    Ok(())
}

#[test]
#[ignore = "takes minutes"]
fn long_flips() -> Result<()> {
    let worst = flip_many(1000, "drivers", |seeds| flip(seeds))?;
    assert!(worst <= Outcome::CuredByReset, "{worst:?}");
    Ok(())
}
