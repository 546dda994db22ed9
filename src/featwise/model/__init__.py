"""The saved model and its inference, without scikit-learn."""
