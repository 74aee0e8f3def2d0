from .cloud import PointCloud as PointCloud
from .coordinates import write_coordinates as write_coordinates
from .graphs import read_graph as read_graph
from .points import read_point_cloud as read_point_cloud
from .points import read_points as read_points
