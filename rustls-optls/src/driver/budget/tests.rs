use super::*;

fn budget(computations: usize, queue: usize, queue_per_source: usize) -> Arc<Budget> {
    Budget::new(Limits {
        computations,
        queue,
        queue_per_source,
    })
}

fn from(address: &str) -> Claim {
    Claim::New(Some(address.parse().unwrap()))
}

#[test]
fn sources_take_turns() {
    let budget = budget(1, 9, 9);
    let (mut running, _) = budget.enter(from("10.0.0.1")).unwrap();
    let [a, b] = [from("10.0.0.1"), from("10.0.0.2")];
    let claims = [a, a, a, b, b, Claim::Admitted(None)];
    let mut waiting = claims.map(|claim| budget.enter(claim).ok());
    for next in [0, 3, 5, 1, 4, 2] {
        let (permit, turn) = waiting[next].take().unwrap();
        let mut turn = turn.unwrap();
        assert!(turn.try_recv().is_err());
        running = permit;
        assert!(turn.try_recv().is_ok(), "waiter {next}");
    }
    drop(running);
    assert_eq!(budget.load(), (0, 0));
}

#[test]
fn the_queue_and_each_share_are_bounded() {
    let budget = budget(1, 4, 1);
    let mut held = Vec::new();
    for (claim, admitted) in [
        (from("10.0.0.1"), true),
        (from("10.0.0.1"), true),
        (from("::ffff:10.0.0.1"), false),
        (from("fd00::1"), true),
        (from("fd00::2"), false),
        (Claim::New(None), true),
        (from("10.0.0.2"), true),
        (from("fd00:0:0:1::1"), false),
        (Claim::Admitted(None), true),
    ] {
        held.push(budget.enter(claim));
        assert_eq!(
            held.last().unwrap().is_ok(),
            admitted,
            "claim {}",
            held.len()
        );
    }
    assert_eq!(budget.load(), (1, 5));
    held.truncate(1);
    assert_eq!(budget.load(), (1, 0));
}

#[test]
fn a_new_source_takes_the_last_place_of_a_full_queue() {
    let budget = budget(1, 2, 2);
    let [_running, _first, (displaced, turn)] =
        [(); 3].map(|()| budget.enter(from("10.0.0.1")).unwrap());
    let _newcomer = budget.enter(from("10.0.0.2")).unwrap();
    assert_eq!(
        turn.unwrap().try_recv(),
        Err(oneshot::error::TryRecvError::Closed)
    );
    drop(displaced);
    assert_eq!(budget.load(), (1, 2));
}

#[test]
fn a_clients_handshake_that_has_begun_goes_before_new_ones() {
    let budget = budget(1, 0, 0);
    let [running, (_new, new_turn), (_begun, begun_turn)] =
        [false, false, true].map(|begun| budget.enter(Claim::Outgoing { begun }).unwrap());
    drop(running);
    let served = [new_turn, begun_turn].map(|turn| turn.unwrap().try_recv().is_ok());
    assert_eq!(served, [false, true]);
}

#[test]
fn a_refill_keeps_a_handshake_waiting_only_if_there_are_fewer_permits_than_cores() {
    for give_way in [true, false] {
        let mut budget = budget(1, 1, 1);
        Arc::get_mut(&mut budget).unwrap().refills_give_way = give_way;
        let refill = budget.occupy(&mut budget.lock().refilling);
        let (_permit, turn) = budget.enter(Claim::New(None)).unwrap();
        assert_eq!(turn.is_none(), give_way);
        drop(refill);
        assert_eq!(budget.load(), (1, 0));
    }
}
