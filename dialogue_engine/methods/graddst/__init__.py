"""GradDST, the tracker of the GradBot report, as published and as it ships."""
