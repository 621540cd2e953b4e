//! How a program travels over COM2, and how the verdict comes back.
//!
//! A frame is `START`, a header, an image and `END`. Those two bytes are escaped wherever else they
//! occur. A serial port cannot tell that its sender has gone, but this way each frame is understood
//! whatever came before it.
//!
//! The image travels as a zlib stream. That has a checksum, and it halves the time: QEMU goes round
//! its main loop for every 14 bytes.
//!
//! A frame with an empty image only asks whether anybody listens.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;

use miniz_oxide::deflate::{CompressionLevel, compress_to_vec_zlib};
use miniz_oxide::inflate::stream::{InflateState, inflate};
use miniz_oxide::{DataFormat, MZError, MZFlush, MZStatus};
use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes};

const START: u8 = 0xA5;
const END: u8 = 0xA6;
/// Within a frame, each of these three bytes travels as this one and then its own inverse. That is
/// called *byte stuffing*.
const ESCAPE: u8 = 0xA7;

/// Pairs a verdict with its frame. The sender chooses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameId(pub u32);

impl FrameId {
    /// For a verdict on whichever frame is under way.
    pub const ANY: Self = Self(0);
}

#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
struct Header {
    id: U32,
    /// Of the image, before compression.
    size: U32,
}

/// The bytes that carry `image`, which is smaller than 4 GiB.
pub fn frame(id: FrameId, image: &[u8]) -> Vec<u8> {
    let header = Header {
        id: id.0.into(),
        size: (image.len() as u32).into(),
    };
    let compressed = compress_to_vec_zlib(image, CompressionLevel::DefaultLevel as u8);
    let mut wire = Vec::from([START]);
    for &byte in header.as_bytes().iter().chain(&compressed) {
        match byte {
            START | END | ESCAPE => wire.extend([ESCAPE, !byte]),
            _ => wire.push(byte),
        }
    }
    wire.push(END);
    wire
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event<'bytes> {
    /// An image of this size follows. Any that was under way will never end.
    Begin(u32),
    /// The next part of the image. No more comes than was announced.
    Part(&'bytes [u8]),
    /// Only now is it known whether the parts were right.
    End(FrameId, Result<(), Damage>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Damage {
    Incomplete,
    Corrupt,
}

impl fmt::Display for Damage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Incomplete => "the upload is incomplete",
            Self::Corrupt => "the upload was damaged on its way",
        })
    }
}

/// Finds the frames in a stream of bytes, and ignores what lies between them.
pub struct Decoder {
    frame: Option<OpenFrame>,
    inflater: Box<InflateState>,
}

struct OpenFrame {
    header: Header,
    header_length: usize,
    is_escaped: bool,
    /// Bytes that wait to be inflated together.
    batch: heapless::Vec<u8, 256>,
    image_length: usize,
    /// How it would be if it ended here.
    state: Result<(), Damage>,
}

impl Default for Decoder {
    fn default() -> Self {
        Self {
            frame: None,
            inflater: InflateState::new_boxed(DataFormat::Zlib),
        }
    }
}

impl Decoder {
    pub fn feed(&mut self, byte: u8, mut report: impl FnMut(Event)) {
        match (byte, &mut self.frame) {
            (START, _) => {
                self.inflater.reset(DataFormat::Zlib);
                self.frame = Some(OpenFrame::new());
            }
            (_, None) => {}
            (END, Some(frame)) => {
                frame.flush(&mut self.inflater, &mut report);
                report(Event::End(frame.id(), frame.state));
                self.frame = None;
            }
            (ESCAPE, Some(frame)) => frame.is_escaped = true,
            (_, Some(frame)) => frame.add(byte, &mut self.inflater, report),
        }
    }

    /// Gives up the frame that is under way, if there is one.
    pub fn abandon(&mut self) -> Option<FrameId> {
        self.frame.take().map(|frame| frame.id())
    }
}

impl OpenFrame {
    fn new() -> Self {
        Self {
            header: Header::new_zeroed(),
            header_length: 0,
            is_escaped: false,
            batch: heapless::Vec::new(),
            image_length: 0,
            state: Err(Damage::Incomplete),
        }
    }

    fn id(&self) -> FrameId {
        FrameId(self.header.id.get())
    }

    fn add(&mut self, byte: u8, inflater: &mut InflateState, mut report: impl FnMut(Event)) {
        let is_escaped = core::mem::take(&mut self.is_escaped);
        let byte = if is_escaped { !byte } else { byte };
        if let Some(slot) = self.header.as_mut_bytes().get_mut(self.header_length) {
            *slot = byte;
            self.header_length += 1;
            if self.header_length == size_of::<Header>() {
                report(Event::Begin(self.header.size.get()));
            }
        } else {
            if self.batch.is_full() {
                self.flush(inflater, report);
            }
            _ = self.batch.push(byte);
        }
    }

    fn flush(&mut self, inflater: &mut InflateState, report: impl FnMut(Event)) {
        let batch = core::mem::take(&mut self.batch);
        self.state = match self.state {
            Err(Damage::Incomplete) => self.inflate(&batch, inflater, report),
            _ => Err(Damage::Corrupt),
        };
    }

    fn inflate(
        &mut self,
        mut input: &[u8],
        inflater: &mut InflateState,
        mut report: impl FnMut(Event),
    ) -> Result<(), Damage> {
        let (size, mut output) = (self.header.size.get() as usize, [0; 1024]);
        loop {
            let step = inflate(inflater, input, &mut output, MZFlush::None);
            input = &input[step.bytes_consumed..];
            self.image_length += step.bytes_written;
            if self.image_length > size {
                return Err(Damage::Corrupt);
            }
            report(Event::Part(&output[..step.bytes_written]));
            match step.status {
                Ok(MZStatus::StreamEnd) if self.image_length == size => return Ok(()),
                Ok(MZStatus::Ok) if step.bytes_written > 0 => {}
                Ok(MZStatus::Ok) | Err(MZError::Buf) => return Err(Damage::Incomplete),
                _ => return Err(Damage::Corrupt),
            }
        }
    }
}

/// The answer to a frame. It travels as a line: `ID ok TEXT` or `ID error TEXT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict<'text> {
    pub id: FrameId,
    pub outcome: Result<&'text str, &'text str>,
}

impl<'text> Verdict<'text> {
    /// `line` is without its line feed.
    pub fn parse(line: &'text str) -> Option<Self> {
        let (id, rest) = line.split_once(' ')?;
        let outcome = match rest.split_once(' ')? {
            ("ok", text) => Ok(text),
            ("error", text) => Err(text),
            _ => return None,
        };
        let id = FrameId(id.parse().ok()?);
        Some(Self { id, outcome })
    }
}

/// There is a line feed first too, which ends any line that was cut off.
impl fmt::Display for Verdict<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (word, text) = match self.outcome {
            Ok(text) => ("ok", text),
            Err(text) => ("error", text),
        };
        write!(formatter, "\n{} {word}", self.id.0)?;
        // A panic's message can have several lines.
        text.split('\n')
            .try_for_each(|line| write!(formatter, " {line}"))?;
        writeln!(formatter)
    }
}
