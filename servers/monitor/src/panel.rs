//! What the open panel knows, and what its keys do.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

use gamekit::{Context, Input, Key, Menu, MenuEvent, Point, Ramp};
use pome::input::{KeyAction, KeyEvent};
use pome_abi::image::{Name, RoleKind};
use pome_abi::trace::Kind;
use pome_abi::{Endpoint, Role};
use pome_inspect::trace::Trace;
use pome_inspect::{RoleNames, faults};
use pome_protocols::display::Pixels;
use pome_protocols::system::{self, CLIENT, Explained, InjectedFault, RoleInfo};
use pome_rt::TaskPage;
use pome_rt::sys::{self, KernelTime};

use crate::census::{Census, Node, NodeId};
use crate::chaos::Chaos;
use crate::grid::Grid;
use crate::traffic::Traffic;
use crate::view;

/// Of a flood of events, only the last of each frame are read.
const EVENTS_PER_FRAME: u64 = 1000;
const LINES_OF_NEWS: usize = 2;

/// One line at the foot of the panel.
pub struct News {
    pub text: String,
    pub time: KernelTime,
    /// The box that it is about, which flashes. A refusal has none.
    pub subject: Option<NodeId>,
}

/// The menu of a role's drivers.
pub struct Chooser {
    role: Endpoint,
    drivers: Vec<Name>,
    pub menu: Menu<usize>,
}

pub struct Panel {
    trace: Trace,
    next_event: u64,
    /// Each role as it last was with a settled server.
    settled: Vec<RoleInfo>,
    pixels: Option<Box<Pixels>>,
    pub(crate) names: RoleNames,
    pub(crate) census: Census,
    pub(crate) grid: Grid<NodeId>,
    pub(crate) traffic: Traffic,
    pub(crate) is_trace_on: bool,
    /// Latest first.
    pub(crate) news: VecDeque<News>,
    pub(crate) chaos: Option<Chaos>,
    pub(crate) chooser: Option<Chooser>,
}

impl Panel {
    /// The trace must be on.
    pub fn new(trace: Trace) -> Self {
        let mut panel = Self {
            next_event: trace.recorded(),
            trace,
            settled: system::roles().collect(),
            pixels: None,
            names: RoleNames::of_this_system(),
            census: Census::default(),
            grid: Grid::new(),
            traffic: Traffic::default(),
            is_trace_on: true,
            news: VecDeque::new(),
            chaos: None,
            chooser: None,
        };
        panel.take_census(sys::now());
        panel.grid.select(NodeId::Role(Role::Display.endpoint()));
        panel
    }

    /// Catches up with what has happened since the last frame.
    pub fn update(&mut self) {
        let (now, end) = (sys::now(), self.trace.recorded());
        let first = self.next_event.max(end.saturating_sub(EVENTS_PER_FRAME));
        let has_skipped = first > self.next_event;
        self.next_event = end;
        let mut has_changed = has_skipped || self.census.is_stale(now);
        for event in (first..end).filter_map(|number| self.trace.event(number)) {
            match event.kind() {
                Some(Kind::Start | Kind::Destroy) => has_changed = true,
                Some(kind @ (Kind::On | Kind::Off)) => self.is_trace_on = kind == Kind::On,
                _ => self.traffic.note(event, &self.census, now),
            }
        }
        self.traffic.forget_quiet_links(now);
        if has_changed || self.census.roles.iter().any(|role| role.is_settled == 0) {
            self.take_census(now);
        }
        if let Some(chaos) = &mut self.chaos {
            chaos.inject_if_due(now);
        }
    }

    fn take_census(&mut self, now: KernelTime) {
        self.census.take(now);
        let nodes = self.census.nodes.iter();
        self.grid.fill(nodes.map(|node| (node.row, node.id)));
        for (index, after) in self.census.roles.clone().into_iter().enumerate() {
            let before = self.settled[index];
            if after.is_settled != 0 && after.pid != before.pid {
                self.settled[index] = after;
                let id = NodeId::Role(after.role);
                if after.kind == RoleKind::Driver as u8 {
                    self.tell(faults::report(&before, &after), Some(id));
                }
            }
        }
    }

    fn tell(&mut self, text: String, subject: Option<NodeId>) {
        let time = sys::now();
        self.news.push_front(News {
            text,
            time,
            subject,
        });
        self.news.truncate(LINES_OF_NEWS);
    }

    pub fn draw(&mut self) -> &Pixels {
        let blank = || vec![0; size_of::<Pixels>()].try_into().expect("it fits");
        let mut pixels = self.pixels.take().unwrap_or_else(blank);
        view::draw(self, &mut pixels, sys::now());
        self.pixels.insert(pixels)
    }

    /// Returns whether the panel stays open.
    pub fn press(&mut self, press: KeyEvent) -> bool {
        // Ctrl with C, H, K or S types a control character, and is not the panel's key.
        let has_ctrl = matches!(press.character, Some('\x03' | '\x08' | '\x0b' | '\x13'));
        let is_new = press.action == KeyAction::Down && !has_ctrl;
        let mut outcome = Ok(());
        match press.key {
            key if self.chooser.is_some() => outcome = self.choose(key, is_new),
            Key::ArrowLeft => self.grid.step_across(-1),
            Key::ArrowRight => self.grid.step_across(1),
            Key::ArrowUp => self.grid.step_down(-1),
            Key::ArrowDown => self.grid.step_down(1),
            _ if !is_new => {}
            Key::Escape => return false,
            Key::K => outcome = self.kill(),
            Key::H => outcome = self.hang(),
            Key::S => outcome = self.offer_drivers(),
            Key::C => self.toggle_chaos(),
            _ => {}
        }
        if let Err(reason) = outcome {
            self.tell(reason, None);
        }
        true
    }

    pub(crate) fn selected(&self) -> Option<&Node> {
        self.census.node(self.grid.selected()?)
    }

    fn selected_role(&self) -> Result<RoleInfo, String> {
        let node = self.selected().ok_or("no task is selected")?;
        let role = node.driven_role().copied();
        role.ok_or_else(|| format!("{} is no driver or service", node.name))
    }

    fn kill(&mut self) -> Result<(), String> {
        let node = self.selected().ok_or("no task is selected")?;
        system::kill(node.pid).map_err(explain)?;
        // A driver's fate is told when it is back.
        if node.driven_role().is_none() {
            self.tell(format!("{} killed", node.name), Some(node.id));
        }
        Ok(())
    }

    fn hang(&mut self) -> Result<(), String> {
        let role = self.selected_role()?.role.index() as u8;
        CLIENT
            .strike(role, InjectedFault::Hang as u8, 0)
            .map_err(explain)
    }

    fn toggle_chaos(&mut self) {
        self.chaos = self.chaos.is_none().then(|| Chaos::new(sys::now()));
    }

    fn offer_drivers(&mut self) -> Result<(), String> {
        let role = self.selected_role()?;
        let mut drivers = faults::drivers_of(role.role);
        drivers.retain(|driver| driver.as_str() != role.driver.as_str());
        if drivers.is_empty() {
            return Err(format!("the {} role has no other driver", role.name));
        }
        drivers.truncate(view::MOST_CHOICES);
        let mut menu = Menu::new(Ramp::Cyan).note(format_args!("Swap {} for", role.driver));
        for (index, driver) in drivers.iter().enumerate() {
            menu = menu.choice(index, driver);
        }
        self.chooser = Some(Chooser {
            role: role.role,
            drivers,
            menu: menu.at_least(110).centered_on(Point::new(160, 105)),
        });
        Ok(())
    }

    fn choose(&mut self, key: Key, is_new: bool) -> Result<(), String> {
        let Some(mut chooser) = self.chooser.take() else {
            return Ok(());
        };
        let input = if is_new {
            Input::Press(key)
        } else {
            Input::Repeat(key)
        };
        match chooser.menu.input(input, &mut Context::default()) {
            Some(MenuEvent::Chose(index)) => {
                TaskPage::own().write_text(chooser.drivers[index]);
                CLIENT.swap(chooser.role.index() as u8).map_err(explain)?;
            }
            Some(_) => {}
            None => self.chooser = Some(chooser),
        }
        Ok(())
    }
}

fn explain(error: impl Into<Explained>) -> String {
    error.into().to_string()
}
