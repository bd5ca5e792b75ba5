from .independence import ci_ideal as ci_ideal
from .independence import ci_polynomials as ci_polynomials
from .rings import covariance_ring as covariance_ring
from .rings import table_ring as table_ring
from .treks import trek_ideal as trek_ideal
from .treks import trek_minors as trek_minors
from .verma import verma_polynomials as verma_polynomials
