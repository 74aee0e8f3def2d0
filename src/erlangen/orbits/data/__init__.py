"""The input: its values, how its rows are walked, and its reduction."""
