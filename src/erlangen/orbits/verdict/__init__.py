"""The questions that a fit must answer before it is called an orbit."""
