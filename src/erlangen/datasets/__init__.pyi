from .graphs import HyperbolicGraph as HyperbolicGraph
from .graphs import krioukov_graph as krioukov_graph
from .graphs import quasi_uniform_graph as quasi_uniform_graph
