//! What a good system becomes, read back with the kernel's own parser.

use pome_abi::image::{Image, Program, ProgramFlags};
use pome_abi::{Access, Role};
use zerocopy::IntoBytes;

use crate::project::{ENTRY, MULTIBOOT, Project};

const KERNEL_SIZE: usize = 0x3000;

pub fn inspect(file: &[u8], check: impl FnOnce(Image)) {
    let mut aligned = vec![0_u64; (file.len() - KERNEL_SIZE) / 8];
    aligned.as_mut_bytes().copy_from_slice(&file[KERNEL_SIZE..]);
    check(Image::parse(aligned.as_bytes()).unwrap());
}

pub fn program<'image>(image: Image<'image>, name: &str) -> &'image Program {
    let mut programs = image.programs.iter();
    programs
        .find(|program| program.name.as_str() == name)
        .unwrap()
}

#[test]
fn the_kernel_comes_first_as_it_lies_in_memory() {
    let file = Project::new().assemble().unwrap();
    let mut expected = vec![0; KERNEL_SIZE];
    expected[20..24].copy_from_slice(&(file.len() as u32).to_le_bytes());
    expected[..4].copy_from_slice(MULTIBOOT);
    expected[0x1000..][..4].copy_from_slice(b"data");
    assert!(file.starts_with(&expected));
}

#[test]
fn segments_keep_their_bytes_at_their_addresses() {
    inspect(&Project::new().assemble().unwrap(), |image| {
        let snake = program(image, "snake");
        let shapes = snake
            .segments()
            .map(|it| (it.address, it.pages, it.stored_pages, it.access()));
        assert_eq!(
            shapes.collect::<Vec<_>>(),
            [
                (0x20_0000, 1, 1, Access::Read),
                (0x20_1000, 1, 1, Access::Execute),
                (0x20_2000, 4, 2, Access::Write),
            ]
        );
        assert_eq!(snake.entry, ENTRY);
        let mut data = vec![0; 0x2000];
        data[0xffe..][..4].copy_from_slice(b"data");
        assert_eq!(image.contents(&snake.segments[2]), data);
    });
}

#[test]
fn init_is_first_and_stored_whole() {
    inspect(&Project::new().assemble().unwrap(), |image| {
        let names: Vec<_> = image.programs.iter().map(|it| it.name.as_str()).collect();
        assert_eq!(names[..4], ["init", "snake", "shell", "timer"]);
        assert!(
            image.programs[0]
                .segments()
                .all(|it| it.stored_pages == it.pages)
        );
    });
}

#[test]
fn grants_and_defaults_reach_the_image() {
    use Role::{Clock, Display, Keyboard, Serial, Sound, System};
    inspect(&Project::new().assemble().unwrap(), |image| {
        let [snake, shell, kbd, vga] =
            ["snake", "shell", "kbd", "vga"].map(|it| program(image, it));
        assert_eq!(snake.about.as_str(), "Eat and grow");
        assert_eq!(
            (snake.priority.0, snake.stack_pages, snake.serves()),
            (4, 64, None)
        );
        assert!(
            snake
                .built_in_calls()
                .eq([System, Serial, Keyboard, Display, Sound, Clock])
        );
        assert!(snake.flags().is_empty());

        assert!(
            shell
                .built_in_calls()
                .eq([System, Serial, Keyboard, Display])
        );
        assert_eq!(
            (shell.flags(), shell.stack_pages),
            (ProgramFlags::MANAGES, 2)
        );

        assert_eq!(
            (kbd.serves(), kbd.stack_pages),
            (Some(Keyboard.endpoint()), 16)
        );
        assert!(kbd.built_in_calls().eq([System, Serial]));
        assert!(kbd.ports().eq([0x60..=0x60, 0x5658..=0x565b]));
        assert!(kbd.irqs().map(|irq| irq.line()).eq([1, 12]));
        assert!(
            vga.memory()
                .map(|it| (it.address, it.pages))
                .eq([(0xa_0000, 32)])
        );
    });
}

#[test]
fn a_swap_changes_only_the_first_driver() {
    let project = Project::new();
    let swaps = ["clock=rtc".parse().unwrap()];
    let system = project.system().unwrap().with_swaps(&swaps).unwrap();
    inspect(
        &pome_mkimage::assemble(&system, project.folder()).unwrap(),
        |image| {
            let drivers = |role: Role| {
                let drivers = &image.roles[role as usize];
                [&drivers.first, &drivers.default, &drivers.fallbacks[0]].map(|name| name.as_str())
            };
            assert_eq!(drivers(Role::Clock), ["rtc", "timer", "rtc"]);
            assert_eq!(drivers(Role::Sound), ["pcspk", "pcspk", ""]);
        },
    );
}
