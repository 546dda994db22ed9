from .errors import FeatwiseWarning as FeatwiseWarning
from .errors import InputError as InputError
