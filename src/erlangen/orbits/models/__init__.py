"""What generates the data: an orbit, noise, and a prior on the group."""
