import logging
from types import SimpleNamespace

from seesay.files import progress


def test_one_bar_tells_the_time_left_of_all_its_steps(monkeypatch, caplog):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.now))
    with caplog.at_level(logging.INFO, "seesay"), progress.one_bar("Training", 200):
        progress.advance(100)  # by a run that was stopped
        for label in ("first", "second"):
            for _ in progress.track(range(5), label):
                clock.now += 60
                progress.advance(10)
    assert caplog.messages[0] == "Training: 55%, about 9 minutes left (first)"
    assert caplog.messages[-1] == "Training: 95%, about 60 seconds left (second)"
