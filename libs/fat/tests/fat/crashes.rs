//! Random work against the model, with dead servers, I/O errors and power cuts.

use std::panic::{AssertUnwindSafe, catch_unwind};

use pome_fat::{Error, Memory, Volume};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::disk::{Event, Image, TestVolume};
use crate::model::{Model, OWNER, Request, Tree, tree_of};
use crate::tools;

/// What a run has done to the disk, and the states that it has been through.
struct Run {
    start: Image,
    events: Vec<Event>,
    /// For each: the count of events when its request began, the tree, and the count by which it
    /// was acknowledged to be on the disk, if it was.
    states: Vec<(usize, Tree, Option<usize>)>,
    /// The free bytes, when the volume holds nothing but its log.
    capacity: u64,
}

/// A new server, with the state as of the last commit.
fn restart(volume: TestVolume) -> TestVolume {
    let (disk, mut state) = volume.into_parts();
    state.undo();
    Volume::new(disk, state, 2)
}

/// As the runtime does when a request has been answered.
fn commit(volume: TestVolume) -> TestVolume {
    let (disk, mut state) = volume.into_parts();
    state.commit();
    Volume::new(disk, state, 2)
}

fn work(start: Image, seed: u64, requests: usize, scale: u32) -> Run {
    let (mut random, mut model) = (Pcg32::seed_from_u64(seed), Model::default());
    let (mut volume, platter) = start.clone().mount();
    let capacity = volume.space().unwrap().free - (128 << 10);
    let mut states = vec![(0, Tree::new(), Some(0))];
    for _ in 0..requests {
        let (request, began) = (
            model.choose(&mut random, scale),
            platter.borrow().events.len(),
        );
        let outcome = loop {
            let is_faulty = random.random_bool(0.15);
            if is_faulty {
                volume = commit(volume);
                platter.borrow_mut().fuse = Some(random.random_range(0..12));
                platter.borrow_mut().is_fatal = random.random();
            }
            let outcome = catch_unwind(AssertUnwindSafe(|| request.run(&mut volume, &model)));
            platter.borrow_mut().fuse = None;
            match outcome {
                Ok(Err(Error::Io)) if is_faulty => {}
                Err(death) if death.downcast_ref() == Some(&"killed") => volume = restart(volume),
                // It may also die when all is done but the reply.
                Ok(_) if is_faulty && random.random() => volume = restart(volume),
                outcome => break outcome.unwrap(),
            }
        };
        states.extend(model.half_way(&request).map(|tree| (began, tree, None)));
        let expected = model.apply(&request, outcome.ok().flatten());
        assert_eq!(outcome.map(drop), expected, "seed {seed}: {request:?}");
        let synced = matches!(request, Request::Sync).then(|| platter.borrow().events.len());
        states.push((began, model.tree(), synced));
        if random.random_bool(0.1) {
            assert!(
                tree_of(&mut volume) == model.tree(),
                "seed {seed}: {request:?}"
            );
            model.check_open_files(&mut volume);
        }
    }
    volume.shut_down().unwrap();
    let platter = platter.take();
    states.push((
        platter.events.len(),
        model.tree(),
        Some(platter.events.len()),
    ));
    Run {
        start,
        events: platter.events,
        states,
        capacity,
    }
}

impl Run {
    /// The power failed after `count` events, and left `image`.
    fn check(&self, image: Image, count: usize, is_thorough: bool) {
        let is_synced = |synced: &Option<usize>| synced.is_some_and(|at| at <= count);
        let oldest = self
            .states
            .iter()
            .rposition(|(.., synced)| is_synced(synced))
            .unwrap();
        let possible = self.states[oldest..]
            .iter()
            .take_while(|(began, ..)| *began <= count);
        let (mut volume, platter) = image.mount();
        // An I/O error in the recovery must only delay it.
        platter.borrow_mut().fuse = Some(count as u32 % 32);
        _ = volume.write_back();
        platter.borrow_mut().fuse = None;
        let tree = tree_of(&mut volume);
        assert!(
            { possible }.any(|(_, state, _)| *state == tree),
            "after {count} events"
        );
        if is_thorough {
            volume.sync().unwrap();
            tools::fsck(&platter.borrow().image);
        }
        // No cluster may be lost, or belong to two files.
        for (path, bytes) in tree.iter().rev() {
            volume.remove(path, bytes.is_none()).unwrap();
        }
        volume.open_temporary(OWNER).unwrap();
        let free = volume.space().unwrap().free;
        // FAT32's root keeps the clusters that it has grown by.
        assert!(
            (self.capacity - 2048..=self.capacity).contains(&free),
            "after {count} events"
        );
    }

    /// After each sector that is written, tries the disk with all the writes so far, and with a
    /// random part of those since the last flush. Returns how many states that is.
    fn check_power_cuts(&self, seed: u64, fsck_every: usize) -> usize {
        let (mut random, has_tools) = (Pcg32::seed_from_u64(seed), tools::are_installed());
        let (mut flushed, mut unflushed, mut checked) = (self.start.clone(), Vec::new(), 0);
        for (count, event) in (1..).zip(&self.events) {
            match event {
                Event::Write(sector, bytes) => unflushed.push((*sector, bytes.clone())),
                Event::Flush => flushed.contents.extend(unflushed.drain(..)),
            }
            for chance in [1.0, random.random::<f64>().sqrt()] {
                let mut image = flushed.clone();
                image.contents.extend(
                    unflushed
                        .iter()
                        .filter(|_| random.random_bool(chance))
                        .cloned(),
                );
                checked += 1;
                self.check(image, count, has_tools && checked % fsck_every == 0);
            }
        }
        checked
    }
}

/// FAT12, FAT16, and FAT32 with its smallest clusters.
fn volumes() -> [Image; 3] {
    [Image::new(3), Image::new(17), Image::new(40)]
}

#[test]
fn random_requests_agree_with_the_model_through_deaths_and_errors() {
    for (seed, image) in (0..).zip(&volumes()[1..]) {
        let run = work(image.clone(), seed, 1500, 65_535);
        let mut last = run.start.clone();
        for event in &run.events {
            if let Event::Write(sector, bytes) = event {
                last.contents.insert(*sector, bytes.clone());
            }
        }
        run.check(last, run.events.len(), tools::are_installed());
    }
}

fn power_cuts(seeds: std::ops::Range<u64>, requests: usize) -> usize {
    let volumes = volumes();
    let check = |seed| {
        let scale = if seed % 7 == 6 { 30_000 } else { 5000 };
        work(volumes[seed as usize % 3].clone(), seed, requests, scale).check_power_cuts(seed, 101)
    };
    seeds.map(check).sum()
}

#[test]
fn a_power_cut_anywhere_leaves_a_state_that_the_volume_has_been_in() {
    assert!(power_cuts(100..103, 100) > 1000);
}

#[test]
#[ignore = "takes minutes"]
fn a_hundred_thousand_power_cuts() {
    let checked = power_cuts(100..270, 100);
    println!("{checked} states");
    assert!(checked > 100_000);
}
