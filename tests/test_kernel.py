"""The compiler hint is safe at its limits."""

import re

import jax
import numpy as np
import pytest

from horseshoe_utils.samplers.gibbs import chain, make_plan, schedule
from horseshoe_utils.samplers.gibbs.kernel import LONGEST
from horseshoe_utils.samplers.gibbs.state import Settings
from horseshoe_utils.samplers.reduction import GaussianData, LogisticData


def logistic(n, p, fixed):
    return LogisticData(
        np.ones((n, p)), np.ones(n), np.ones((n, fixed)), np.ones(fixed)
    )


@pytest.mark.parametrize(
    ("data", "slab"),
    [
        (GaussianData(np.eye(LONGEST), np.ones(LONGEST), 1e4, None), None),
        (GaussianData(np.ones((9, LONGEST)), np.ones(9), 9.0, None), None),
        (GaussianData(np.ones((1, 3)), np.ones(1), 1.0, 1.0), (4.0, 2.0)),
        (logistic(9, LONGEST, fixed=1), (4.0, 2.0)),
        (logistic(LONGEST, 1, fixed=5), None),
        (logistic(9, 3, fixed=0), (4.0, 2.0)),
    ],
    ids=["gaussian", "ridge", "one row", "wide", "tall", "no intercept"],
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
