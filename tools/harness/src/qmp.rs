//! The QEMU Machine Protocol: one JSON object per line.

use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};

pub struct Qmp {
    stream: BufReader<TcpStream>,
    resets: u32,
    /// Whether the machine has paused since [`Self::run_until_paused`] began.
    has_paused: bool,
}

impl Qmp {
    pub fn new(stream: TcpStream, timeout: Duration) -> io::Result<Self> {
        stream.set_nonblocking(false)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(timeout))?;
        let mut qmp = Self {
            stream: BufReader::new(stream),
            resets: 0,
            has_paused: false,
        };
        qmp.read()?; // The greeting.
        qmp.execute("qmp_capabilities", json!({}))?;
        Ok(qmp)
    }

    pub fn execute(&mut self, command: &str, arguments: Value) -> io::Result<Value> {
        let request = json!({ "execute": command, "arguments": arguments });
        self.stream
            .get_mut()
            .write_all(format!("{request}\n").as_bytes())?;
        loop {
            let mut message = self.read()?;
            if let Some(answer) = message.get_mut("return") {
                return Ok(answer.take());
            }
            if let Some(reason) = message["error"]["desc"].as_str() {
                return Err(io::Error::other(reason));
            }
        }
    }

    /// Lets a paused machine go on, until something pauses it again.
    pub(crate) fn run_until_paused(&mut self) -> io::Result<()> {
        self.has_paused = false;
        self.execute("cont", json!({}))?;
        while !self.has_paused {
            self.read()?;
        }
        Ok(())
    }

    /// How often the machine had reset, as of the last command.
    #[doc(hidden)]
    pub fn resets(&self) -> u32 {
        self.resets
    }

    fn read(&mut self) -> io::Result<Value> {
        let mut line = String::new();
        if self.stream.read_line(&mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let message: Value = serde_json::from_str(&line)?;
        self.resets += u32::from(message["event"] == "RESET");
        self.has_paused |= message["event"] == "STOP";
        Ok(message)
    }
}
