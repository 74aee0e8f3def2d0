from .graphs import HyperbolicGraph as HyperbolicGraph
from .graphs import krioukov_graph as krioukov_graph
from .graphs import quasi_uniform_graph as quasi_uniform_graph
from .orbits import OrbitSample as OrbitSample
from .orbits import random_orbit as random_orbit
from .orbits import random_weights as random_weights
from .three_body import broucke as broucke
