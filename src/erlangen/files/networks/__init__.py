"""Files that hold networks: edge lists, adjacency matrices and graph formats."""
