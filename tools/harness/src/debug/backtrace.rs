//! Turns the addresses of a `backtrace` line into functions, files and lines.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use addr2line::gimli::{Dwarf, EndianSlice, LittleEndian, SectionId};
use anyhow::{Context, Result};
use elf::ElfBytes;
use pome_abi::backtrace::Backtrace;
use pome_abi::layout::USER_START;

/// The explanation of a line from COM1, if it is a backtrace. `executables` holds the ELF files.
pub fn explain(line: &str, executables: &Path) -> Option<String> {
    let (program, addresses) = parse(line)?;
    let path = executables.join(program);
    let text = describe(&path, &addresses);
    Some(text.unwrap_or_else(|error| format!("  no symbols in {}: {error}\n", path.display())))
}

/// The kernel sends its line bare. The others are in the log.
fn parse(line: &str) -> Option<(&str, Vec<u64>)> {
    let logged = line.strip_prefix('[').and_then(|it| it.split_once("] "));
    let mut words = logged.map_or(line, |(_, text)| text).split_whitespace();
    let (marker, program) = (words.next()?, words.next()?);
    // The name comes from inside the machine, and must not lead out of the folder.
    let addresses = words.map(|word| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok());
    let addresses: Vec<_> = addresses.collect::<Option<_>>()?;
    (marker == Backtrace::MARKER && is_name(program) && !addresses.is_empty())
        .then_some((program, addresses))
}

pub(super) fn is_name(word: &str) -> bool {
    (word.bytes()).all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

struct Frame {
    function: String,
    /// `file:line`
    place: Option<String>,
}

fn describe(path: &Path, addresses: &[u64]) -> Result<String> {
    let workspace = super::source_around(path);
    let frames = resolve(&fs::read(path)?, addresses, workspace)?;
    // The calls from `panic!` to the handler, and from there on, are the same every time.
    let is_panicking = |frame: &Frame| frame.function.starts_with("core::panicking::");
    let cause = frames.iter().rposition(is_panicking).map_or(0, |it| it + 1);

    let mut text = String::new();
    for (number, Frame { function, place }) in frames[cause..].iter().enumerate() {
        writeln!(text, "{number:4}: {function}")?;
        if let Some(place) = place {
            writeln!(text, "          at {place}")?;
        }
    }
    if addresses.len() == Backtrace::DEPTH {
        writeln!(text, "      ...")?;
    }
    Ok(text)
}

/// An address yields a frame for its function, and before that one for each call inlined there.
fn resolve(file: &[u8], addresses: &[u64], workspace: Option<&Path>) -> Result<Vec<Frame>> {
    let elf = ElfBytes::<elf::endian::LittleEndian>::minimal_parse(file)?;
    let section = |id: SectionId| -> Result<_> {
        let header = elf.section_header_by_name(id.name())?;
        let data = header.map(|it| elf.section_data(&it)).transpose()?;
        Ok(EndianSlice::new(data.map_or(&[], |it| it.0), LittleEndian))
    };
    let dwarf = addr2line::Context::from_dwarf(Dwarf::load(section)?)?;
    let (symbols, names) = elf.symbol_table()?.context("it is stripped")?;

    let mut frames = Vec::new();
    for &address in addresses {
        // What is not loaded has its symbols at address 0, where a null pointer would find them.
        let mut symbols = symbols.iter().filter(|it| it.st_value >= USER_START);
        let symbol = symbols.find(|it| address.wrapping_sub(it.st_value) < it.st_size);
        let Some(symbol) = symbol else {
            let function = format!("{address:#x}");
            frames.push(Frame {
                function,
                place: None,
            });
            continue;
        };
        let first = frames.len();
        let mut found = dwarf.find_frames(address).skip_all_loads()?;
        while let Some(frame) = found.next()? {
            let name = frame.function.as_ref().map(|it| it.demangle());
            frames.push(Frame {
                function: without_generics(&name.transpose()?.unwrap_or_default()).into(),
                place: (frame.location).and_then(|it| Some(place(it.file?, it.line, workspace))),
            });
        }
        // Line tables name a function without its path. The symbol has that too.
        let function = addr2line::demangle_auto(names.get(symbol.st_name as usize)?.into(), None);
        let outermost = (frames.len() > first).then(|| frames.pop()).flatten();
        frames.push(Frame {
            function: function.into(),
            place: outermost.and_then(|it| it.place),
        });
    }
    Ok(frames)
}

/// An inlined function is named with its type arguments, which can fill several lines.
fn without_generics(function: &str) -> &str {
    match function.split_once('<') {
        Some((name, _)) if !name.is_empty() && !name.contains(':') => name,
        _ => function,
    }
}

/// As in the compiler's messages, the workspace's files are named from its root.
fn place(file: &str, line: Option<u32>, workspace: Option<&Path>) -> String {
    let in_rust = file
        .strip_prefix("/rustc/")
        .and_then(|it| it.split_once('/'))
        .or_else(|| file.split_once("/lib/rustlib/src/rust/"));
    let file = in_rust.map_or(file, |(_commit, path)| path);
    // Folders share one build of Pome's crates, which names the `.pome` of whichever came first.
    let file = Path::new(
        file.rfind("/.pome/")
            .map_or(file, |slash| &file[slash + 1..]),
    );
    let file = workspace
        .and_then(|root| file.strip_prefix(root).ok())
        .unwrap_or(file)
        .display();
    line.map_or(file.to_string(), |line| format!("{file}:{line}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_backtrace_of_a_plain_name_is_taken() {
        let expected = Some(("kbd-poll", vec![0x10, 0xff]));
        assert_eq!(parse("backtrace kbd-poll 0x10 0xff\r\n"), expected);
        assert_eq!(
            parse("[1.5 INFO init] backtrace kbd-poll 0x10 0xff"),
            expected
        );
        for line in [
            "backtrace vga",
            "backtrace vga 12",
            "backtrace ../vga 0x1",
            "echo vga 0x1",
        ] {
            assert_eq!(parse(line), None, "{line}");
        }
    }

    #[test]
    fn the_shared_crates_are_named_without_a_folder() {
        let place = place("/home/other/.pome/libs/rt/src/lib.rs", Some(7), None);
        assert_eq!(place, ".pome/libs/rt/src/lib.rs:7");
    }

    #[test]
    fn a_missing_or_damaged_file_is_named() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("kbd"), "text").unwrap();
        for name in ["vga", "kbd"] {
            let text = explain(&format!("backtrace {name} 0x1"), folder.path()).unwrap();
            assert!(
                text.contains("no symbols in") && text.contains(name),
                "{text}"
            );
        }
    }
}
