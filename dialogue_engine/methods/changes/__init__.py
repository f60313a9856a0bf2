"""A small tracker that writes the changes to the state of a pack that it was trained on."""
