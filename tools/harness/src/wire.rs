//! The host's end of COM1.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use crate::process::Tethered;
use crate::qemu::escape;

/// If set, COM1 is a socket on every host, so that any of them can test that.
const SOCKET_VARIABLE: &str = "POME_COM1_SOCKET";
const START_TIMEOUT: Duration = Duration::from_secs(60);

pub type Input = Box<dyn Write + Send>;
pub type Output = Box<dyn Read + Send>;

pub enum Com1 {
    /// QEMU's standard input and output.
    Pipes,
    /// On Windows, QEMU drops each `\r` from a pipe, and any byte that finds the UART full.
    Socket(Listener),
}

impl Com1 {
    /// Gives the machine its first serial port. `with_monitor` has QEMU act on Ctrl+A.
    pub fn wire(qemu: &mut Command, with_monitor: bool) -> io::Result<Self> {
        let com1 = Self::new(qemu)?;
        let backend = match &com1 {
            Self::Pipes => "stdio".into(),
            Self::Socket(listener) => listener.backend()?,
        };
        let monitor = if with_monitor { "mon:" } else { "" };
        qemu.arg("-serial").arg(format!("{monitor}{backend}"));
        Ok(com1)
    }

    /// As [`Self::wire`], and QEMU writes all that it sends to the file `copy` too.
    pub(crate) fn wire_with_copy(qemu: &mut Command, copy: &Path) -> io::Result<Self> {
        let com1 = Self::new(qemu)?;
        let backend = match &com1 {
            Self::Pipes => "stdio".into(),
            Self::Socket(Listener(socket)) => {
                let (host, port) = (Ipv4Addr::LOCALHOST, socket.local_addr()?.port());
                format!("socket,host={host},port={port},nodelay=on")
            }
        };
        let device = format!("{backend},id=com1,logfile={}", escape(copy));
        qemu.args(["-chardev", &device, "-serial", "chardev:com1"]);
        Ok(com1)
    }

    fn new(qemu: &mut Command) -> io::Result<Self> {
        if cfg!(windows) || env::var_os(SOCKET_VARIABLE).is_some() {
            qemu.stdin(Stdio::null()).stdout(Stdio::null());
            Ok(Self::Socket(Listener::new()?))
        } else {
            qemu.stdin(Stdio::piped()).stdout(Stdio::piped());
            Ok(Self::Pipes)
        }
    }

    /// If QEMU has failed to start, the output is at its end.
    pub fn connect(self, qemu: &mut Tethered) -> io::Result<(Input, Output)> {
        Ok(match self {
            Self::Pipes => (
                Box::new(qemu.child.stdin.take().expect("stdin is piped")),
                Box::new(qemu.child.stdout.take().expect("stdout is piped")),
            ),
            Self::Socket(listener) => match listener.accept(qemu)? {
                Some(stream) => (Box::new(stream.try_clone()?), Box::new(stream)),
                None => (Box::new(io::sink()), Box::new(io::empty())),
            },
        })
    }
}

/// A loopback port for QEMU to connect to. That way round, machines never race for a port.
pub struct Listener(TcpListener);

impl Listener {
    pub fn new() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        Ok(Self(listener))
    }

    /// As for `-serial` and `-qmp`.
    pub fn backend(&self) -> io::Result<String> {
        Ok(format!("tcp:{},nodelay=on", self.0.local_addr()?))
    }

    /// `None` if QEMU ends before it connects.
    pub fn accept(self, qemu: &mut Tethered) -> io::Result<Option<TcpStream>> {
        let start = Instant::now();
        loop {
            let has_ended = qemu.exit_status().is_some();
            let is_late = start.elapsed() > START_TIMEOUT;
            if let Ok((stream, _)) = self.0.accept() {
                stream.set_nonblocking(false)?;
                stream.set_nodelay(true)?;
                return Ok(Some(stream));
            }
            if has_ended {
                return Ok(None);
            }
            if is_late {
                let cause = format!("QEMU has not started in {START_TIMEOUT:?}");
                return Err(io::Error::new(io::ErrorKind::TimedOut, cause));
            }
            thread::sleep(Duration::from_millis(1));
        }
    }
}
