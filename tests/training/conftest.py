import pytest


@pytest.fixture
def quick_epochs(monkeypatch):
    """A run of many tiny epochs stores only its last, since storing would take most of its time."""
    from rayem.training.trainer import Trainer

    def at_the_end(method):
        return lambda self: self.state.finished(self.job.plan.recipe.loop) and method(self)

    for name in ("_checkpoint", "publish"):
        monkeypatch.setattr(Trainer, name, at_the_end(getattr(Trainer, name)))
