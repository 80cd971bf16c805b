"""What the Horizontal Pod Autoscaler would ask for."""

import math
from fractions import Fraction

from msgspec import Struct

TOLERANCE = Fraction(1, 10)


class Autoscaler(Struct, frozen=True):
    request: float  # Cores for each pod.
    target: float  # Percent of the request.
    replicas: int

    @property
    def target_cores(self) -> float:
        return self.request * self.target / 100

    def desired_replicas(self, cores: float) -> int:
        """ceil(replicas * usage / target), unless that ratio is within the tolerance of 1."""
        # Exact arithmetic: in floats, ceil would turn 12.000000000000002 into 13.
        ratio = Fraction(f"{cores:.9f}") / (Fraction(str(self.request)) * Fraction(str(self.target)) / 100)
        if abs(ratio - 1) <= TOLERANCE:
            return self.replicas
        return max(1, math.ceil(self.replicas * ratio))
