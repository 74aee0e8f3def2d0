"""scikit-learn estimators over `erlangen.detect`, and a table of fits for many layers."""
