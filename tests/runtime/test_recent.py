from cardtable.runtime.support.recent import Recent


def test_it_never_holds_more_than_its_capacity_and_keeps_what_is_in_use():
    recent = Recent(10)
    recent.put("in use", 1)
    for number in range(100):
        recent.put(number, number)
        assert recent.get("in use") == 1
        assert len(recent) <= 10
    assert recent.get(0) is None
    assert recent.get(99) == 99


def test_what_is_not_used_between_two_agings_is_forgotten():
    recent = Recent(10)
    recent.put("used", 1)
    recent.put("unused", 2)
    recent.age()
    recent.get("used")
    recent.age()
    assert (recent.get("used"), recent.get("unused")) == (1, None)


def test_a_dropped_or_replaced_value_does_not_come_back():
    recent = Recent(10)
    recent.put("dropped", 1)
    recent.put("replaced", 1)
    recent.age()
    recent.drop("dropped")
    recent.put("replaced", 2)
    recent.age()
    assert (recent.get("dropped"), recent.get("replaced")) == (None, 2)
