from seesay.errors import recorded, warn


def test_a_name_that_is_not_unicode_is_escaped_in_warnings(caplog):
    with recorded() as messages:
        warn("Skipped caf\udce9.jpg")
    assert messages == caplog.messages == ["Skipped caf\\udce9.jpg"]
