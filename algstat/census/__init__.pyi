from .results import read_census as read_census
from .running import run_census as run_census
