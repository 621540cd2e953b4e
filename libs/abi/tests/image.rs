//! The image parser on good, cut and damaged images.

use pome_abi::image::{Header, Image, ImageError, MAGIC, Name, Program, Segment, VERSION};
use pome_abi::layout::{MAX_STACK_SIZE, PAGE_SIZE, SYSTEM_AREA, USER_START};
use pome_abi::{Access, Priority};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use zerocopy::{FromZeros, IntoBytes};

const PAGE: u32 = PAGE_SIZE as u32;

/// A good image, in words so that it is aligned. Each program has code and data of the given
/// numbers of pages, and every stored page is filled with its own number.
fn image_of(shapes: &[(u32, u32)]) -> Vec<u64> {
    let mut size = PAGE;
    let mut segment = |address, pages, stored_pages, access: Access| {
        let offset = size;
        size += stored_pages * PAGE;
        Segment {
            address,
            pages,
            stored_pages,
            offset,
            access: access as u32,
        }
    };
    let mut programs = vec![Program::new_zeroed(); shapes.len()];
    for (program, &(code, data)) in programs.iter_mut().zip(shapes) {
        program.name = Name::new("program").unwrap();
        program.entry = 0x20_0010;
        program.stack_pages = 16;
        program.priority = Priority(4);
        program.serves = Program::SERVES_NOTHING;
        program.segments[0] = segment(0x20_0000, code, code, Access::Execute);
        program.segments[1] = segment(0x30_0000, data, data / 2, Access::Write);
    }
    let header = Header {
        magic: MAGIC,
        version: VERSION,
        size,
        program_count: programs.len() as u64,
        role_count: 0,
        names_size: 0,
    };
    let mut words = vec![0; size as usize / 8];
    for (number, page) in words.as_mut_bytes().chunks_mut(PAGE as usize).enumerate() {
        page.fill(number as u8);
    }
    let tables = [header.as_bytes(), programs.as_bytes()].concat();
    words.as_mut_bytes()[..tables.len()].copy_from_slice(&tables);
    words
}

fn shapes() -> impl Strategy<Value = Vec<(u32, u32)>> {
    vec((1..3_u32, 0..5_u32), 1..4)
}

/// Mostly values at the edge of some check.
fn hostile_word() -> impl Strategy<Value = u32> {
    let edges = vec![
        0,
        1,
        2,
        16,
        PAGE,
        16 * PAGE,
        0x7d00,
        1 << 31,
        !(PAGE - 1),
        u32::MAX,
    ];
    prop_oneof![3 => select(edges), 1 => any::<u32>()]
}

/// What the kernel and init rely on, worked out in numbers too wide to overflow.
fn assert_safe_to_load(image: Image) {
    for program in image.programs {
        assert!((1..=31).contains(&program.priority.0));
        assert!((1..=MAX_STACK_SIZE).contains(&(u64::from(program.stack_pages) * PAGE_SIZE)));
        assert!(
            program
                .protocols()
                .all(|(role, _)| role.index() < image.roles.len())
        );
        assert!(program.ports().all(|ports| !ports.is_empty()));
        let mut starts_in_code = false;
        for segment in program.segments() {
            let size = u128::from(segment.pages) * u128::from(PAGE);
            let span = u128::from(segment.address)..u128::from(segment.address) + size;
            assert!(span.start >= USER_START.into() && span.end <= SYSTEM_AREA.into());
            assert_eq!((segment.address % PAGE_SIZE, segment.offset % PAGE), (0, 0));
            let stored = image.contents(segment).len() as u128;
            assert!(stored == size || stored < size && segment.access() == Access::Write);
            starts_in_code |=
                segment.access() == Access::Execute && span.contains(&program.entry.into());
        }
        assert!(starts_in_code);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_good_image_reads_back_whatever_follows_it(shapes in shapes(), trailer in vec(any::<u64>(), 0..3)) {
        let words = image_of(&shapes);
        let followed = [words.clone(), trailer].concat();
        let image = Image::parse(followed.as_bytes()).unwrap();
        prop_assert!(image.bytes == words.as_bytes());
        prop_assert_eq!(image.programs.len(), shapes.len());
        let segments = image.programs.iter().flat_map(Program::segments);
        let pages = segments.flat_map(|segment| image.contents(segment).chunks(PAGE as usize));
        prop_assert!(pages.map(|page| u32::from(page[0])).eq(1..image.header.size / PAGE));
    }

    #[test]
    fn a_cut_image_is_refused(shapes in shapes(), cut: Index) {
        let words = image_of(&shapes);
        let length = cut.index(words.as_bytes().len());
        let expected = if length < MAGIC.len() { ImageError::NotAnImage } else { ImageError::Truncated };
        prop_assert_eq!(Image::parse(&words.as_bytes()[..length]).err(), Some(expected));
    }

    #[test]
    fn a_damaged_image_is_refused_or_safe_to_load(
        shapes in shapes(),
        damage in vec((any::<Index>(), hostile_word()), 1..8),
    ) {
        let mut words = image_of(&shapes);
        // Every word of the tables but the names of the roles' drivers, which nothing checks.
        let header = 0..size_of::<Header>();
        let table = size_of::<Header>()..size_of::<Header>() + shapes.len() * size_of::<Program>();
        let offsets: Vec<_> = header.chain(table).step_by(4).collect();
        for (place, word) in damage {
            words.as_mut_bytes()[*place.get(&offsets)..][..4].copy_from_slice(word.as_bytes());
        }
        if let Ok(image) = Image::parse(words.as_bytes()) {
            assert_safe_to_load(image);
        }
    }
}

#[test]
fn another_version_is_named() {
    let mut words = image_of(&[(1, 1)]);
    words.as_mut_bytes()[MAGIC.len()] = 7;
    assert_eq!(
        Image::parse(words.as_bytes()).err(),
        Some(ImageError::OtherVersion(7))
    );
}
