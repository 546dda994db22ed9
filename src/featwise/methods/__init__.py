"""Every method, as a scikit-learn estimator."""
