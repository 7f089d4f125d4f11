"""The compiler hint is safe at its limits."""

import re

import jax
import numpy as np
import pytest

from horseshoe_utils.samplers.gibbs import chain, make_plan, schedule
from horseshoe_utils.samplers.gibbs.kernel import LONGEST
from horseshoe_utils.samplers.gibbs.state import Settings
from horseshoe_utils.samplers.reduction import GaussianData, LogisticData


def gaussian(n, p, noise=None):
    return GaussianData(np.ones((n, p)), np.ones(n), float(n), noise)


def logistic(n, p, fixed):
    return LogisticData(
        np.ones((n, p)), np.ones(n), np.ones((n, fixed)), np.ones(fixed)
    )


@pytest.mark.parametrize(
    ("data", "slab"),
    [
        (gaussian(LONGEST // 2, LONGEST // 2), None),
        (gaussian(9, LONGEST), None),
        (gaussian(9, LONGEST, noise=1.0), (4.0, 2.0)),
        (gaussian(1, 40, noise=1.0), None),
        (gaussian(1, 40), (4.0, 2.0)),
        (logistic(9, LONGEST, fixed=1), (4.0, 2.0)),
        (logistic(LONGEST, 1, fixed=5), None),
        (logistic(LONGEST, 2, fixed=1), (4.0, 2.0)),
        (logistic(9, 2, fixed=0), None),
        (logistic(9, 3, fixed=0), (4.0, 2.0)),
        (logistic(9, 1, fixed=0), None),
    ],
    ids=lambda case: str(case.X.shape) if hasattr(case, "X") else str(case),
)
def test_kernels_compile_and_read_all_their_inputs(data, slab):
    rng, prior, plan = np.random.default_rng(0), Settings(0.1, slab), make_plan(data)
    with jax.enable_x64(True):
        inputs = (
            chain.prepare(data, prior),
            chain._start(rng, data, prior),
            schedule.roll_batch(rng, plan, data, 0),
        )
        program = chain._advance.lower(plan, *inputs).compile().as_text()
    for name in re.findall(r"to_apply=(\S+),.*xla_cpu_small_call", program):
        body = program.split(f"\n{name} ")[1].split("\n}")[0]
        for parameter in re.findall(r"(%\S+) = .* parameter\(", body):
            assert re.search(re.escape(parameter) + "[,)]", body), (name, parameter)
