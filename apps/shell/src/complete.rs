//! What Tab adds to a name.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use command_line::syntax::quote;
use pome_protocols::system;

use crate::builtins;

/// The commands whose arguments are programs or roles, and not files.
const FOR_TASKS: [&str; 7] = ["run", "kill", "hang", "rights", "swap", "reset", "chaos"];

pub enum Completion {
    /// To insert.
    Text(String),
    /// To show, since they agree no further.
    Choices(Vec<String>),
}

fn files_in(folder: &str) -> Vec<String> {
    let entries = pome::files::entries(if folder.is_empty() { "." } else { folder });
    let name = |(name, metadata): (String, pome::files::Metadata)| {
        name + if metadata.is_folder() { "/" } else { "" }
    };
    entries.unwrap_or_default().into_iter().map(name).collect()
}

/// `typed` is the line up to the cursor.
pub fn complete(typed: &str) -> Completion {
    let command = typed
        .rsplit(['|', '&', ';'])
        .next()
        .unwrap_or_default()
        .trim_start();
    let ends_word = |&(index, _): &(usize, &str)| !command[..index].ends_with('\\');
    let start = command
        .rmatch_indices([' ', '<', '>'])
        .find(ends_word)
        .map_or(0, |(index, _)| index + 1);
    let word = command[start..].replace('\\', "");
    let (folder, prefix) = word.split_at(word.rfind('/').map_or(0, |slash| slash + 1));

    let programs = || builtins::programs().map(|(program, _)| program);
    let mut names = match command[..start].split(' ').next().unwrap_or_default() {
        "" if word.is_empty() => Vec::new(),
        "" => {
            let apps = programs().filter(|program| program.is_app != 0);
            apps.map(|app| app.name.to_string())
                .chain(builtins::names().map(String::from))
                .collect()
        }
        name if FOR_TASKS.contains(&name) => {
            let roles = system::driven_roles().map(|role| role.name);
            programs()
                .map(|program| program.name)
                .chain(roles)
                .map(|name| name.to_string())
                .collect()
        }
        _ => files_in(folder),
    };
    names.retain(|name| {
        name.get(..prefix.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    });
    names.sort();
    names.dedup();

    let rest = |name: &str| String::from(&name[prefix.len()..]);
    match &names[..] {
        // As in a script whose words have tabs between them.
        [] => Completion::Text(" ".into()),
        [only] => Completion::Text(quote(&rest(only)) + if only.ends_with('/') { "" } else { " " }),
        [first, others @ ..] => {
            let mut shared = rest(first);
            while !others.iter().all(|other| rest(other).starts_with(&shared)) {
                shared.pop();
            }
            if shared.is_empty() {
                Completion::Choices(names)
            } else {
                Completion::Text(quote(&shared))
            }
        }
    }
}
