"""From named columns to a matrix, row by row, as a recipe that a model stores."""

from skysieve.features.binding import Binding, Measured
from skysieve.features.choosing import Choice, choose_recipe
from skysieve.features.reading import Reading, Sun
from skysieve.features.recipe import Recipe

__all__ = ["Binding", "Choice", "Measured", "Reading", "Recipe", "Sun", "choose_recipe"]
