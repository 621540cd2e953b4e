//! A pool of workers that takes its items in order, so that results come roughly in order too.

use std::sync::{Mutex, mpsc};
use std::{iter, thread};

/// Does `work` on `jobs` items at once. Tells `finished` of each result as it comes, and returns
/// them in the order of `items`.
pub fn in_parallel<Item: Sync, Output: Send>(
    items: &[Item],
    jobs: usize,
    work: impl Fn(&Item) -> Output + Sync,
    mut finished: impl FnMut(&Item, &Output),
) -> Vec<Output> {
    let queue = Mutex::new(items.iter().enumerate());
    let next = || queue.lock().expect("taking one does not panic").next();
    let (sender, receiver) = mpsc::channel();
    let work = &work;
    let mut results = thread::scope(|scope| {
        for sender in vec![sender; jobs.min(items.len())] {
            scope.spawn(move || {
                iter::from_fn(next).try_for_each(|(index, it)| sender.send((index, work(it))).ok())
            });
        }
        let results = receiver.iter();
        Vec::from_iter(results.inspect(|(index, result)| finished(&items[*index], result)))
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
