"""An exact sampler for the two horseshoes: Gibbs, Metropolis and Hamiltonian moves.

Each move has a file of its own, and ``schedule.py`` puts them in order, as often as
``plan.py`` says. ``chain.py`` runs them.
"""

from .chain import sampler
from .plan import make_plan

__all__ = ["make_plan", "sampler"]
