"""Named columns to a matrix, row by row, as a recipe that a model stores."""
