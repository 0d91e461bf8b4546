"""Schedules set PyTorch's rates, and resume from a file."""

import pytest
from support.peers import need

import rocarray
from rocarray import nn, optim

SCHEDULES = {
    "step": lambda s, o: [s.StepLR(o, 3, 0.5)],
    "milestones": lambda s, o: [s.MultiStepLR(o, [7, 2, 7])],
    "cosine": lambda s, o: [s.CosineAnnealingLR(o, 5, 0.01)],
    "function": lambda s, o: [s.LambdaLR(o, [lambda epoch: 1 / (1 + epoch), lambda epoch: epoch])],
    "chained": lambda s, o: [s.CosineAnnealingLR(o, 30), s.StepLR(o, 4)],
}
every_schedule = pytest.mark.parametrize("build", SCHEDULES.values(), ids=SCHEDULES)


def start(library, build):
    groups = [{"params": library.nn.Parameter(library.ones(1)), "lr": rate} for rate in (1.0, 0.2)]
    optimizer = library.optim.SGD(groups)
    return optimizer, build(library.optim.lr_scheduler, optimizer)


def rates(optimizer, schedules, epochs):
    seen = []
    for _ in range(epochs):
        seen += [group["lr"] for group in optimizer.param_groups]
        assert schedules[-1].get_last_lr() == seen[-2:]
        optimizer.step()
        for schedule in schedules:
            schedule.step()
    return seen


@every_schedule
def test_rates_agree_with_torch(build):
    assert rates(*start(rocarray, build), 23) == pytest.approx(rates(*start(need("torch"), build), 23), rel=1e-12)


@every_schedule
def test_a_schedule_resumes_from_a_file(build, tmp_path):
    optimizer, schedules = start(rocarray, build)
    rates(optimizer, schedules, 5)
    nn.save(dict(enumerate(each.state_dict() for each in schedules)), tmp_path / "state")
    other, resumed = start(rocarray, build)
    for place, state in nn.load(tmp_path / "state").items():
        resumed[place].load_state_dict(state)
    assert rates(other, resumed, 9) == rates(optimizer, schedules, 9)


def test_a_cosine_resumes_from_an_epoch():
    optimizer, schedules = start(rocarray, SCHEDULES["cosine"])
    wanted = rates(optimizer, schedules, 9)
    resumed = optim.lr_scheduler.CosineAnnealingLR(optimizer, 5, 0.01, last_epoch=2)
    assert rates(optimizer, [resumed], 6) == pytest.approx(wanted[6:])


def test_another_schedules_state_is_refused():
    [[step], [cosine]] = (start(rocarray, SCHEDULES[name])[1] for name in ("step", "cosine"))
    with pytest.raises(ValueError, match=r"StepLR: the state lacks \['gamma', 'step_size'\]"):
        step.load_state_dict(cosine.state_dict())
