from searchapp.feedback.slots import Acceptance, apportion


def test_slots_follow_how_often_each_ranking_is_accepted():
    slots = apportion(Acceptance(5, 10), [Acceptance(9, 10), Acceptance(1, 10)], 10)
    assert slots.count(0) > slots.count(None) > slots.count(1) == 0


def test_the_session_takes_over_from_clusters_that_do_no_better():
    early, late = (apportion(Acceptance(n, 4 * n), [Acceptance(n, 4 * n)] * 2, 10) for n in (1, 20))
    assert early.count(None) < 6 < 9 <= late.count(None)


def test_an_untried_cluster_gets_a_turn_and_a_boosted_one_half_the_page():
    perfect = Acceptance(20, 20)
    assert 1 in apportion(perfect, [perfect, Acceptance()], 10)
    assert apportion(perfect, [perfect, Acceptance(0, 9, boosted=True)], 10).count(1) == 5


def test_an_example_has_no_trial_once_it_has_had_a_page_to_itself():
    others = Acceptance(5, 10), Acceptance(5, 10)
    waiting, proven = (
        apportion(others[0], [others[1], Acceptance(0, 5, example=True, proven=flag)], 10)
        for flag in (False, True)
    )
    assert (waiting.count(1), proven.count(1)) == (3, 0)
