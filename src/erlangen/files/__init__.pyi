from ._cloud import PointCloud as PointCloud
from ._coordinates import write_coordinates as write_coordinates
from ._graphs import read_graph as read_graph
from ._points import read_point_cloud as read_point_cloud
from ._points import read_points as read_points
