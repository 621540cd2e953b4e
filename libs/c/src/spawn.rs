//! Other programs: `spawn.h`, `sys/wait.h`, `system` and `popen`.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::ffi::c_int;

use pome::io::{self, Stream};
use pome::process::{self, Command, Error};
use pome_protocols::system;
use pome_rt::sys;

use crate::environment;
use crate::errno::{Errno, OrErrno, Result, status};
use crate::files::{self, FOPEN_MAX, File, inherit};
use crate::pointers::Text;

enum Action {
    Open(c_int, String, c_int),
    Close(c_int),
    Duplicate(c_int, c_int),
}

/// A `posix_spawn_file_actions_t`, which is one pointer.
type Actions = Option<Box<Vec<Action>>>;

impl From<Error> for Errno {
    fn from(error: Error) -> Self {
        match error {
            Error::NotFound(_) => Self::NoEntry,
            Error::TooLong => Self::TooBig,
            Error::Io(io::Error::Pipe(error)) => error.into(),
            _ => Self::WouldBlock,
        }
    }
}

fn text(text: Text) -> String {
    String::from_utf8_lossy(text.bytes()).into()
}

/// # Safety
/// `list` is null, or ends with a null.
unsafe fn texts(list: *const Text) -> Vec<String> {
    let indexes = (0..).take_while(|_| !list.is_null());
    // SAFETY: the caller's promise. This stops at the null.
    let items = indexes.map(|index| unsafe { list.add(index).read() });
    items.take_while(|item| !item.is_null()).map(text).collect()
}

/// Returns the child's id.
fn start(command: Command, actions: &[Action], variables: &[String]) -> Result<u32> {
    let mut streams = inherit::inherited_streams();
    let mut closed = Vec::new();
    for action in actions {
        let (descriptor, stream) = match *action {
            Action::Open(descriptor, ref path, flags) => {
                (descriptor, Some(files::stream_for(path, flags)?))
            }
            Action::Close(descriptor) => (descriptor, (descriptor < 3).then_some(Stream::Null)),
            Action::Duplicate(old, new) => match streams.iter().find(|(other, _)| *other == old) {
                Some((_, stream)) => (new, Some(stream.clone())),
                None if closed.contains(&old) => return Err(Errno::BadFile),
                None => (new, Some(inherit::stream_of(old)?)),
            },
        };
        streams.retain(|(other, _)| *other != descriptor);
        closed.push(descriptor);
        streams.extend(stream.map(|stream| (descriptor, stream)));
    }
    let command = streams
        .into_iter()
        .fold(command, |command, (number, stream)| {
            command.stream(number as u8, stream)
        });
    files::console::flush();
    Ok(command.spawn_or_interpret(variables)?.id())
}

export!(posix_spawn, posix_spawnp = posix_spawn);
export!(
    posix_spawn_file_actions_destroy = destroy_actions,
    posix_spawn_file_actions_addopen = add_open,
    posix_spawn_file_actions_addclose = add_close,
    posix_spawn_file_actions_adddup2 = add_duplicate
);

/// Programs are in no folder, so only the last part of `path` counts.
unsafe extern "C" fn posix_spawn(
    pid: Option<&mut c_int>,
    path: Text,
    actions: Option<&Actions>,
    _attributes: usize,
    arguments: *const Text,
    variables: *const Text,
) -> c_int {
    // SAFETY: the caller passes such lists.
    let (path, arguments, variables) = unsafe { (text(path), texts(arguments), texts(variables)) };
    let command =
        Command::new(path.rsplit('/').next().unwrap_or_default()).args(arguments.iter().skip(1));
    let actions = actions
        .and_then(Option::as_deref)
        .map_or(&[][..], Vec::as_slice);
    match start(command, actions, &variables) {
        Ok(id) => pid.into_iter().for_each(|pid| *pid = id as c_int),
        Err(error) => return error as c_int,
    }
    0
}

extern "C" fn destroy_actions(actions: &mut Actions) -> c_int {
    *actions = None;
    0
}

fn add(actions: &mut Actions, descriptor: c_int, action: Action) -> c_int {
    if !(0..FOPEN_MAX as c_int).contains(&descriptor) {
        return Errno::BadFile as c_int;
    }
    actions.get_or_insert_default().push(action);
    0
}

extern "C" fn add_open(
    actions: &mut Actions,
    descriptor: c_int,
    path: Text,
    flags: c_int,
) -> c_int {
    add(
        actions,
        descriptor,
        Action::Open(descriptor, text(path), flags),
    )
}

extern "C" fn add_close(actions: &mut Actions, descriptor: c_int) -> c_int {
    add(actions, descriptor, Action::Close(descriptor))
}

extern "C" fn add_duplicate(actions: &mut Actions, old: c_int, new: c_int) -> c_int {
    add(actions, new, Action::Duplicate(old, new))
}

export!(waitpid, wait, kill, getpid, getppid, system, popen, pclose);

/// The child's id and its status as `sys/wait.h` has it. A `pid` that is not positive is any child.
fn await_end(pid: c_int, may_wait: bool) -> Result<Option<(c_int, c_int)>> {
    let is_wanted = |id| pid <= 0 || id == pid as u32;
    while process::has_child(is_wanted) {
        if let Some(status) = process::take_end(is_wanted) {
            // A shell would have printed it, and nobody else can.
            if status.is_worth_reporting() {
                files::complain(format_args!("error: {}", status.report()));
            }
            let end = status.raw();
            let encoded = if end.signal == 0 {
                c_int::from(status.code()) << 8
            } else {
                end.signal.into()
            };
            return Ok(Some((end.pid.0 as c_int, encoded)));
        } else if !may_wait {
            return Ok(None);
        }
        sys::wait(system::NEWS);
    }
    Err(Errno::NoChild)
}

extern "C" fn waitpid(pid: c_int, place: Option<&mut c_int>, options: c_int) -> c_int {
    const WNOHANG: c_int = 1;
    let ended = await_end(pid, options & WNOHANG == 0).map(|end| {
        end.zip(place)
            .into_iter()
            .for_each(|((_, status), place)| *place = status);
        end.map_or(0, |(pid, _)| pid)
    });
    ended.or_errno(-1)
}

extern "C" fn wait(place: Option<&mut c_int>) -> c_int {
    waitpid(-1, place, 0)
}

/// Any signal ends a child, as `SIGKILL` does.
extern "C" fn kill(pid: c_int, signal: c_int) -> c_int {
    if pid == getpid() {
        return crate::signal::raise(signal);
    }
    let is_child = process::has_child(|id| id as c_int == pid);
    if is_child && signal != 0 {
        // It may have ended already.
        _ = system::kill(pid);
    }
    status(is_child.then_some(()).ok_or(Errno::NotFound))
}

fn own_pids() -> [c_int; 2] {
    system::CLIENT
        .own_pids()
        .unwrap_or_default()
        .map(|pid| pid.0 as c_int)
}

extern "C" fn getpid() -> c_int {
    own_pids()[0]
}

extern "C" fn getppid() -> c_int {
    own_pids()[1]
}

fn start_shell(line: Text, actions: &[Action]) -> Result<u32> {
    let variables = Vec::from_iter(environment::variables().map(text));
    start(
        Command::new("subshell").arg("-c").arg(&text(line)),
        actions,
        &variables,
    )
}

fn status_of(child: u32) -> Result<c_int> {
    Ok(await_end(child as c_int, true)?.map_or(-1, |(_, status)| status))
}

/// Null asks whether there is a shell.
extern "C" fn system(line: Text) -> c_int {
    match line.is_null() {
        true => (system(Text::of(c"true")) == 0).into(),
        false => start_shell(line, &[]).and_then(status_of).or_errno(-1),
    }
}

fn open_command(line: Text, mode: Text) -> Result<File> {
    let (reader, writer) = io::pipe()?;
    let (ours, theirs, number) = match mode.bytes() {
        b"r" | b"re" => (reader, writer, 1),
        b"w" | b"we" => (writer, reader, 0),
        _ => return Err(Errno::Invalid),
    };
    let theirs = inherit::open_pipe(theirs, true)?;
    let child = start_shell(
        line,
        &[Action::Duplicate(theirs.descriptor() as c_int, number)],
    );
    files::close(theirs)?;
    let (child, file) = (child?, inherit::open_pipe(ours, true)?);
    files::with(file, |stream| {
        Ok(stream.pipe.as_mut().map(|pipe| pipe.child = Some(child)))
    })?;
    Ok(file)
}

extern "C" fn popen(line: Text, mode: Text) -> File {
    open_command(line, mode).or_errno(File::NULL)
}

extern "C" fn pclose(file: File) -> c_int {
    let child = files::with(file, |stream| {
        stream
            .pipe
            .as_ref()
            .and_then(|pipe| pipe.child)
            .ok_or(Errno::NoChild)
    });
    _ = files::close(file);
    child.and_then(status_of).or_errno(-1)
}
