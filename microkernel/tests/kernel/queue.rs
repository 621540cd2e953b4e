use std::collections::VecDeque;

use pome_kernel::{Kernel, Queue, TaskIndex};
use proptest::collection::vec;
use proptest::prelude::*;

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn queues_that_share_the_tasks_behave_like_deques(
        steps in vec((0..4, 0..2_usize, 0..8_usize), 0..100),
    ) {
        let mut tasks = Kernel::new().tasks;
        let (mut queues, mut models) = ([Queue::EMPTY; 2], [VecDeque::new(), VecDeque::new()]);
        for (operation, which, index) in steps {
            let task_index = TaskIndex::all().nth(index).unwrap();
            let is_free = !models.iter().any(|model| model.contains(&task_index));
            let (queue, model) = (&mut queues[which], &mut models[which]);
            match operation {
                0 if is_free => {
                    queue.push_front(&mut tasks, task_index);
                    model.push_front(task_index);
                }
                1 if is_free => {
                    queue.push_back(&mut tasks, task_index);
                    model.push_back(task_index);
                }
                2 => prop_assert_eq!(queue.pop_front(&tasks), model.pop_front()),
                _ => {
                    queue.remove(&mut tasks, task_index);
                    model.retain(|&other| other != task_index);
                }
            }
            for (mut queue, model) in queues.into_iter().zip(&models) {
                let found: VecDeque<_> = std::iter::from_fn(|| queue.pop_front(&tasks)).collect();
                prop_assert_eq!(&found, model);
            }
        }
    }
}
