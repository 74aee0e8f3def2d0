from ._errors import InputError as InputError
from .files import read_graph as read_graph
from .files import read_point_cloud as read_point_cloud
from .files import read_points as read_points
