//! ELF files that cannot be used.

use std::fs;

use elf::abi::{EM_AARCH64, ET_DYN, PF_W, PF_X, PT_TLS};
use pome_mkimage::KERNEL;

use crate::project::{Elf, Project, assert_fails};

/// Where `snake` is declared.
const DECLARATION: &str = "system.toml:11: cannot use ";

#[test]
fn a_missing_file_is_named() {
    let project = Project::new();
    fs::remove_file(project.path("snake")).unwrap();
    assert_fails(project.assemble(), &[DECLARATION, "snake: it is missing"]);
    fs::remove_file(project.path(KERNEL)).unwrap();
    assert_fails(project.assemble(), &[KERNEL, "it is missing"]);
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let project = Project::new();
    let whole = Elf::program().to_bytes();
    for length in 0..whole.len() {
        project.write("snake", &whole[..length]);
        let cause = if length < 4 {
            "not an ELF file"
        } else {
            "it is truncated"
        };
        assert_fails(project.assemble(), &[DECLARATION, cause]);
    }
}

#[test]
fn a_foreign_or_unloadable_file_is_refused() {
    let project = Project::new();
    let refuses = |cause, change: fn(&mut Elf)| {
        let mut elf = Elf::program();
        change(&mut elf);
        project.write("snake", elf.to_bytes());
        assert_fails(project.assemble(), &[DECLARATION, cause]);
    };
    refuses("another processor", |elf| elf.machine = EM_AARCH64);
    refuses("not a static, non-PIE", |elf| elf.kind = ET_DYN);
    refuses("not a static, non-PIE", |elf| elf.segments[0].kind = PT_TLS);
    refuses("nothing to load", |elf| elf.segments.clear());
    refuses("is not in its code", |elf| elf.entry = 0x20_0000);
    refuses("writable and executable", |elf| {
        elf.segments[1].flags |= PF_W
    });
    refuses("share the page at 0x201000", |elf| {
        elf.segments[0].size = 0x1001
    });
    refuses("at 0x0 is outside", |elf| elf.segments[0].address = 0);
    refuses("its code at 0x10f000 is below 0x110000", |elf| {
        elf.segments.retain(|segment| segment.flags & PF_X != 0);
        (elf.segments[0].address, elf.entry) = (0x10_F000, 0x10_F000);
    });
    refuses("impossible size", |elf| elf.segments[2].size = u64::MAX);
    refuses("more than 1 GiB", |elf| elf.segments[2].size = 1 << 45);
    refuses("more than 6 segments", |elf| {
        elf.segments = vec![elf.segments[0].clone(); 7]
    });
}

#[test]
fn a_kernel_needs_a_multiboot_header() {
    let project = Project::new();
    project.write(KERNEL, Elf::program().to_bytes());
    assert_fails(project.assemble(), &[KERNEL, "no Multiboot header"]);
}
