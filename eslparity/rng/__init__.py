"""R's default random stream, with no R."""

from eslparity.rng.stream import RStream

__all__ = ["RStream"]
