import inspect

import msgspec

from voxweigh.cli.train import train
from voxweigh.workflows.training.settings import Settings


def test_the_command_s_defaults_are_those_of_the_api():
    parameters = inspect.signature(train).parameters
    defaults = msgspec.structs.asdict(Settings())
    assert {name: parameters[name].default for name in defaults} == defaults
