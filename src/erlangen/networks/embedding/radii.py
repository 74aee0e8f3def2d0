"""The range of the radii in every layout."""

# The radius keeps away from the origin, where the angle is singular, and from the point where
# disc coordinates would round to the boundary.
MIN_RADIUS, MAX_RADIUS = 0.1, 34.0
