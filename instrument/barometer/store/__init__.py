"""A wave's raw records. They are appended, and never changed or deleted."""

from barometer.store.attempt import Attempt
from barometer.store.ledger import Ledger
from barometer.store.store import Store

__all__ = ["Attempt", "Ledger", "Store"]
