"""`detect` for rows in time order."""
