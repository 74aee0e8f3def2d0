"""The steps of Ennes and Tinarrage."""
