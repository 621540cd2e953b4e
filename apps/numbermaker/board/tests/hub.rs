//! The factory mode: its orders can be met, and its counts are right.

mod engineer;

use engineer::Engineer;
use numbermaker_board::hub::{self, Earnings, Hub, Order, Upgrade};
use numbermaker_board::*;
use numbermaker_core::{Machine, Operation};

fn after(orders_done: u32) -> Earnings {
    Earnings {
        orders_done,
        ..Earnings::default()
    }
}

/// Clears the map, and delivers the price of each upgrade until it has reached `tier`.
fn buy_up_to(tier: usize, seed: u64, engineer: &mut Engineer) {
    for upgrade in Upgrade::ALL {
        while engineer.hub.offers(upgrade) && engineer.hub.tier(upgrade) < tier {
            start_afresh(seed, engineer);
            engineer.supply(engineer.hub.price(upgrade).unwrap().number, 90);
            engineer.run_until(|hub| hub.can_buy(upgrade));
            assert!(engineer.hub.buy(upgrade));
        }
    }
}

fn start_afresh(seed: u64, engineer: &mut Engineer) {
    let seconds = engineer.seconds;
    *engineer = Engineer::new(seed, engineer.hub.earnings().clone());
    engineer.seconds = seconds;
}

/// Plays from the first order to `last`. Returns the minutes that orders took to run, building left out.
fn play_through(seed: u64, last: u32) -> (Engineer, f64) {
    let (mut engineer, mut seconds) = (Engineer::new(seed, Earnings::default()), 0.0);
    while engineer.hub.order().number <= last {
        buy_up_to(
            (engineer.hub.order().number as usize / 8).min(2),
            seed,
            &mut engineer,
        );
        start_afresh(seed, &mut engineer);
        let (order, start) = (engineer.hub.order().number, engineer.seconds);
        engineer.build_order();
        engineer.run_until(|hub| hub.order().number > order);
        seconds += engineer.seconds - start;
    }
    (engineer, seconds / 60.0)
}

#[test]
fn each_order_can_be_met_with_what_is_unlocked_by_then_and_each_upgrade_bought() {
    let (mut engineer, minutes) = play_through(1, Order::LAST_WRITTEN + 2);
    assert!(minutes > 20.0, "{minutes}");
    buy_up_to(Upgrade::TIERS, 1, &mut engineer);
    assert!(
        Upgrade::ALL
            .iter()
            .all(|&upgrade| engineer.hub.price(upgrade).is_none())
    );
}

#[test]
#[ignore = "takes a minute"]
fn the_written_orders_can_be_met_on_many_maps() {
    for seed in 0..20 {
        let (_, minutes) = play_through(seed, Order::LAST_WRITTEN);
        println!("seed {seed}: the orders ran for {minutes:.0} minutes");
    }
}

#[test]
fn a_convertor_cannot_be_placed_or_pasted_before_its_order_is_done() {
    let cell = hub::AREA.centre().shifted(0, 4);
    for operation in Operation::ALL {
        let part = Part::Convertor(operation);
        let copy = Layout {
            pieces: vec![Piece::new(part, cell, Side::East)],
            ..Layout::default()
        };
        for edit in [Edit::Place(part, cell, Side::East), Edit::Paste(copy)] {
            let order = Order::unlocking(operation);
            assert!(
                Engineer::new(0, after(order - 1))
                    .board
                    .apply(&edit)
                    .is_err()
            );
            assert!(Engineer::new(0, after(order)).board.apply(&edit).is_ok());
        }
    }
}

#[test]
fn a_line_runs_at_the_rate_that_its_upgrades_state() {
    for tier in 0..=Upgrade::TIERS {
        for (number, upgrade) in [
            (3, Upgrade::Producers),
            (10, Upgrade::Convertor(Operation::Add)),
        ] {
            let upgrades = [tier as u8; Upgrade::ALL.len()];
            let mut engineer = Engineer::new(
                0,
                Earnings {
                    upgrades,
                    ..after(2)
                },
            );
            engineer.supply(number, 1);
            engineer.run_until(|hub| hub.stored(number) >= 10);
            let start = engineer.seconds;
            engineer
                .run_until(|hub| hub.stored(number) >= 10 + u32::from(upgrade.per_minute(tier)));
            assert!(
                (engineer.seconds - start - 60.0).abs() < 0.5,
                "{upgrade:?}, tier {tier}"
            );
        }
    }
}

#[test]
fn a_goal_of_rate_is_not_met_by_waiting() {
    let mut engineer = Engineer::new(0, after(4));
    engineer.supply(10, 30);
    engineer.run_until(|hub| hub.stored(10) >= 300);
    assert_eq!(
        engineer
            .hub
            .progress()
            .map(|(_, rate)| rate)
            .collect::<Vec<_>>(),
        [30]
    );
    engineer.supply(10, 30);
    engineer.run_until(|hub| hub.order().number == 6);
}

#[test]
fn an_upgrade_takes_its_price_out_of_the_store() {
    let price = Upgrade::Pipes.prices()[0];
    let holding = |count| {
        Hub::new(Earnings {
            store: [(price.number, count)].into(),
            ..after(0)
        })
    };
    assert!(!holding(price.count - 1).buy(Upgrade::Pipes));
    let mut hub = holding(price.count + 7);
    assert!(hub.buy(Upgrade::Pipes));
    assert_eq!((hub.stored(price.number), hub.steps_per_second()), (7, 5));
}

#[test]
fn nothing_on_the_map_produces_10_and_no_port_is_blocked() {
    for seed in 0..8 {
        let board = hub::map(seed);
        for (node, machine) in board.factory().machines() {
            assert!(!matches!(machine, Machine::Producer(producer) if producer.number == 10));
            assert!(
                board
                    .ports(node)
                    .all(|port| board.occupant(port.doorstep()) == Some(Occupant::Empty))
            );
        }
    }
}

#[test]
fn orders_never_run_out() {
    for done in [Order::LAST_WRITTEN, 1000, u32::MAX] {
        let order = Order::after(done);
        assert_ne!(order.goals[0].number, order.goals[1].number);
    }
}
