//! Makes each device call of an app. It prints a word at each stage, and Space moves it on.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use pome::input::{self, Event, Key, KeyAction};
use pome::screen::{Rgb, Screen, WIDTH};
use pome::sound::{self, Hertz, Note};
use pome::time::{self, Duration};
use pome::{Error, println};
use pome_driver::hardware::Port;

pome::main!(main);

const LONG: Duration = Duration::from_secs(3600);

fn main() -> Result<(), Error> {
    let mut arguments = pome::args();
    match (arguments.next(), arguments.next()) {
        (Some("backlog"), _) => backlog(),
        (Some("poll"), _) => poll(),
        (Some("deadlines"), _) => deadlines(),
        (Some("tune"), _) => tune(),
        (Some("picture"), _) => picture(),
        (Some("addresses"), _) => addresses(),
        (Some("files"), _) => files(),
        (Some("leave"), Some(way)) => leave(way),
        _ => Err(Error::OutOfRange),
    }
}

fn files() -> Result<(), Error> {
    for (path, contents) in pome::files::list() {
        assert_eq!(pome::files::read(path), Some(contents));
        assert!(contents.as_ptr().addr().is_multiple_of(16));
        println!("{path} {:?}", str::from_utf8(contents));
    }
    assert_eq!(pome::files::read("First.txt"), None);
    let load = |path| pome::files::load(path).unwrap();
    assert_eq!([load("first.txt"), load("./data/first.txt")], [b"one\n"; 2]);
    pome::files::save("first.txt", b"saved").unwrap();
    assert_eq!(load("first.txt"), b"saved");
    Ok(())
}

fn stage(name: &str) -> Result<(), Error> {
    println!("{name}");
    while !matches!(input::read()?, Event::Key(event)
        if (event.key, event.action) == (Key::Spacebar, KeyAction::Down))
    {}
    Ok(())
}

/// Sleeps without reading until F12 is held, then prints all that there is.
fn backlog() -> Result<(), Error> {
    input::held()?;
    println!("asleep");
    while !input::held()?.contains(Key::F12) {
        time::sleep(Duration::from_millis(20));
    }
    let mut last = time::Instant::BOOT;
    while let Some(event) = input::try_read()? {
        match event {
            Event::Key(event) => {
                assert!(last <= event.time && event.time <= time::now());
                last = event.time;
                println!("{:?} {:?}", event.action, event.key);
            }
            other => println!("{other:?}"),
        }
    }
    Ok(())
}

fn poll() -> Result<(), Error> {
    println!("at first {:?}", input::try_read()?);
    let before = time::now();
    println!("polling");
    let event = loop {
        if let Some(Event::Key(event)) = input::try_read()? {
            break event;
        }
    };
    let is_timely = (before..=time::now()).contains(&event.time);
    println!("{:?} {:?} timely={is_timely}", event.key, event.character);
    stage("hold")?;
    input::held()?
        .iter()
        .for_each(|key| println!("held {key:?}"));
    Ok(())
}

fn deadlines() -> Result<(), Error> {
    let late = |deadline: time::Instant| {
        let now = time::now();
        assert!(now >= deadline, "woke early");
        (now - deadline).as_micros()
    };
    let deadline = time::now() + Duration::from_millis(250);
    time::sleep(Duration::from_millis(250));
    let sleep = late(deadline);
    // Longer than the HPET's comparator reaches.
    let deadline = deadline + Duration::from_secs(100);
    time::sleep_until(deadline);
    let until = late(deadline);
    let deadline = deadline + Duration::from_millis(30);
    assert_eq!(input::read_until(deadline)?, None);
    println!("sleep={sleep} until={until} read={}", late(deadline));

    println!("waiting");
    let event = input::read_until(time::now() + LONG * 24 * 365)?;
    println!("woken={}", matches!(event, Some(Event::Key(_))));
    Ok(())
}

fn tune() -> Result<(), Error> {
    let note = |hertz| Note::new(Hertz(hertz), Duration::from_millis(150));
    sound::music(&[note(330), note(494), note(740)])?;
    stage("music")?;
    sound::tone(Hertz(1500), LONG)?;
    stage("effect")?;
    assert_eq!(sound::tone(Hertz(19), LONG), Err(Error::OutOfRange));
    assert_eq!(
        sound::play(&[note(440); sound::MAX_NOTES + 1]),
        Err(Error::OutOfRange)
    );
    sound::stop()?;
    stage("stopped")?;
    sound::tone(Hertz(2500), LONG)?;
    stage("left playing")
}

fn picture() -> Result<(), Error> {
    const ADDRESS: usize = 0x4000_0000;
    let mut screen = Screen::open_at(ADDRESS)?;
    assert_eq!(screen.pixels().as_ptr() as usize, ADDRESS);
    for (index, pixel) in screen.pixels().iter_mut().enumerate() {
        *pixel = (index % WIDTH + index / WIDTH) as u8;
    }
    stage("standard")?;
    let ramp: [Rgb; 256] = core::array::from_fn(|it| Rgb::new(it as u8, 255 - it as u8, 0));
    screen.set_palette(0, &ramp)?;
    assert_eq!(screen.set_palette(1, &ramp), Err(Error::OutOfRange));
    stage("ramp")?;
    screen.pixels().fill(255);
    screen.present()?;
    screen.pixels()[..WIDTH * 100].fill(0);
    // Many times as long as an unpresented picture takes to appear.
    time::sleep(Duration::from_millis(200));
    stage("half drawn")?;
    screen.present()?;
    stage("presented")
}

fn addresses() -> Result<(), Error> {
    let code = addresses as *const () as usize & !0xFFF;
    let last_page = (1 << 47) - 0x1000;
    for address in [
        0x4000_0800,
        code,
        0,
        last_page,
        1 << 47,
        0xFFFF_FFFF_8010_0000,
        !0xFFF,
    ] {
        println!(
            "{}",
            Screen::open_at(address).err().ok_or(Error::ScreenOpen)?
        );
    }
    let screen = Screen::open_at(0xA_0000)?;
    println!("{}", Screen::open().err().ok_or(Error::OutOfRange)?);
    screen.close();
    Screen::open_at(0xA_0000).map(drop)
}

/// Leaves graphics mode in one of the ways that there are.
fn leave(way: &str) -> Result<(), Error> {
    let mut screen = Screen::open()?;
    screen.set_palette(0, &[Rgb::new(255, 0, 255); 256])?;
    screen.pixels().fill(0xAA);
    stage("graphics")?;
    match way {
        "close" => {
            screen.close();
            return stage("closed");
        }
        "panic" => panic!("on purpose"),
        "port" => Port(0x60).write(0),
        _ => core::mem::forget(screen),
    }
    Ok(())
}
