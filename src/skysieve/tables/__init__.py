"""Read, write, stream and cross-match tables; recognise what their columns are."""
