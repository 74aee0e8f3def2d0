"""Point clouds: find the group, the representation and the orbit that they lie on."""
