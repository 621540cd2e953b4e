//! As much of gdb's remote protocol as it takes to follow the guest instruction by instruction.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use pome_harness::{Machine, Options};

// Where registers lie in QEMU's answer to `g`.
const RCX: usize = 16;
const RSP: usize = 56;
const RIP: usize = 128;
const CR3: usize = 204;
const FIRST_KERNEL_ADDRESS: u64 = 1 << 63;

pub struct Debugger(BufReader<TcpStream>);

/// Where the CPU is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Location {
    pub rip: u64,
    pub rsp: u64,
    /// The address space of the running task, or `None` in the kernel.
    pub task: Option<u64>,
}

/// Instructions in a row that one task ran, or that the kernel did.
pub struct Leg {
    pub task: Option<u64>,
    pub instructions: u32,
}

impl Debugger {
    /// Starts a machine, stopped at its first instruction.
    pub fn power_on(options: Options) -> Result<(Machine, Self)> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let port = listener.local_addr()?.port();
        let socket = format!(
            "socket,id=gdb,host={},port={port},nodelay=on",
            Ipv4Addr::LOCALHOST
        );
        let arguments = ["-S", "-chardev", &socket, "-gdb", "chardev:gdb"];
        let machine = options.arguments(arguments).power_on()?;
        let (stream, _) = listener.accept()?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(Duration::from_secs(60)))?;
        Ok((machine, Self(BufReader::new(stream))))
    }

    fn send(&mut self, packet: &str) -> Result<()> {
        let checksum = packet.bytes().fold(0, u8::wrapping_add);
        self.0
            .get_mut()
            .write_all(format!("${packet}#{checksum:02x}").as_bytes())?;
        // Once it has acknowledged, it has acted.
        self.0.skip_until(b'+')?;
        Ok(())
    }

    fn receive(&mut self) -> Result<String> {
        let mut packet = Vec::new();
        self.0
            .skip_until(b'$')
            .context("QEMU's debugger does not answer")?;
        self.0.read_until(b'#', &mut packet)?;
        self.0.read_exact(&mut [0; 2])?;
        self.0.get_mut().write_all(b"+")?;
        packet.pop();
        Ok(String::from_utf8(packet)?)
    }

    fn ask(&mut self, packet: &str) -> Result<String> {
        self.send(packet)?;
        let answer = self.receive()?;
        ensure!(
            answer.len() != 3 || !answer.starts_with('E'),
            "QEMU refused `{packet}`"
        );
        Ok(answer)
    }

    pub fn resume(&mut self) -> Result<()> {
        self.send("c")
    }

    pub fn pause(&mut self) -> Result<()> {
        self.0.get_mut().write_all(b"\x03")?;
        self.receive().map(drop)
    }

    /// Resumes, does `meanwhile`, and stops at any of `addresses`.
    pub fn run_to(
        &mut self,
        addresses: &[u64],
        meanwhile: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        addresses
            .iter()
            .try_for_each(|at| self.ask(&format!("Z1,{at:x},1")).map(drop))?;
        self.resume()?;
        meanwhile()?;
        self.receive()?;
        addresses
            .iter()
            .try_for_each(|at| self.ask(&format!("z1,{at:x},1")).map(drop))
    }

    pub fn read(&mut self, address: u64) -> Result<u64> {
        word(&self.ask(&format!("m{address:x},8"))?, 0)
    }

    /// Writes to any page, even one that the guest cannot.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        self.ask(&format!("M{address:x},{:x}:{hex}", bytes.len()))
            .map(drop)
    }

    pub fn rcx(&mut self) -> Result<u64> {
        word(&self.ask("g")?, RCX)
    }

    pub fn location(&mut self) -> Result<Location> {
        let registers = self.ask("g")?;
        let (rip, rsp) = (word(&registers, RIP)?, word(&registers, RSP)?);
        let task = (rip < FIRST_KERNEL_ADDRESS).then_some(word(&registers, CR3)?);
        Ok(Location { rip, rsp, task })
    }

    /// Runs one instruction, with interrupts held off.
    pub fn step(&mut self) -> Result<Location> {
        self.ask("s")?;
        self.location()
    }

    /// Steps until `is_done` says so of the legs so far and the place
    /// of the next instruction.
    pub fn trace(&mut self, mut is_done: impl FnMut(&[Leg], Location) -> bool) -> Result<Vec<Leg>> {
        let mut legs = Vec::<Leg>::new();
        let mut here = self.location()?;
        for _ in 0..20_000 {
            if is_done(&legs, here) {
                return Ok(legs);
            }
            let next = self.step()?;
            // QEMU can report a step that ran nothing, when an interrupt was pending.
            let ran = u32::from(next != here);
            match legs.last_mut() {
                Some(leg) if leg.task == here.task => leg.instructions += ran,
                _ => legs.push(Leg {
                    task: here.task,
                    instructions: ran,
                }),
            }
            here = next;
        }
        anyhow::bail!("the trace does not end")
    }
}

/// The little-endian word at byte `offset` of a hex dump.
fn word(hex: &str, offset: usize) -> Result<u64> {
    let digits = hex
        .get(2 * offset..2 * offset + 16)
        .context("QEMU's answer is too short")?;
    Ok(u64::from_str_radix(digits, 16)?.swap_bytes())
}

/// The address spaces of `legs`, in order of appearance.
pub fn tasks(legs: &[Leg]) -> Vec<u64> {
    let mut tasks = Vec::new();
    for task in legs.iter().filter_map(|leg| leg.task) {
        if !tasks.contains(&task) {
            tasks.push(task);
        }
    }
    tasks
}

/// Such as `client 12, kernel 60`, given names for [`tasks`].
pub fn describe(legs: &[Leg], names: &[&str]) -> String {
    let tasks = tasks(legs);
    let name = |task| names.get(tasks.iter().position(|&it| it == task)?).copied();
    let describe = |leg: &Leg| {
        let name = leg
            .task
            .map_or("kernel", |task| name(task).unwrap_or("another task"));
        format!("{name} {}", leg.instructions)
    };
    legs.iter().map(describe).collect::<Vec<_>>().join(", ")
}
