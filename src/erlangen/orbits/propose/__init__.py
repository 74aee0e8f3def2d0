"""Sources of guesses: a view of the cloud in, rough orbits out."""
