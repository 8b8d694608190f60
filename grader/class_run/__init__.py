"""The flow of `grade`: from a class's submissions to its gradebook and pages."""
