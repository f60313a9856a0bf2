"""GradRES, the responder of the GradBot report."""
